#include "geo/output/picture.h"

#include "geo/gdal_support.h"

namespace nephos {

std::string Picture::base64_png() {
  const GdalErrors errors;
  GDALDriverManager& drivers = *GetGDALDriverManager();
  const GDALDatasetUniquePtr picture(
      drivers.GetDriverByName("MEM")->Create("", grid.cols, grid.rows, channels, GDT_Byte, nullptr));
  const CPLErr status = picture->RasterIO(GF_Write, 0, 0, grid.cols, grid.rows, bytes.data(), grid.cols,
                                          grid.rows, GDT_Byte, channels, nullptr, channels, 0, 1, nullptr);
  const std::string path = text("/vsimem/nephos-", picture.get(), ".png");
  GDALClose(drivers.GetDriverByName("PNG")->CreateCopy(path.c_str(), picture.get(), false, nullptr, nullptr,
                                                       nullptr));
  vsi_l_offset size = 0;
  const std::unique_ptr<GByte, decltype(&VSIFree)> file(VSIGetMemFileBuffer(path.c_str(), &size, true),
                                                        VSIFree);
  errors.require(status == CE_None && file, "Cannot draw the report's pictures");
  const std::unique_ptr<char, decltype(&VSIFree)> encoded(CPLBase64Encode(int(size), file.get()), VSIFree);
  return encoded.get();
}

}  // namespace nephos
