#include "geo/scene/stack.h"

#include <span>

#include <gdal_utils.h>
#include <vrtdataset.h>

#include "geo/gdal_support.h"
#include "geo/place/placement.h"

namespace nephos {
namespace {

namespace fs = std::filesystem;
using Entry = Stack::Entry;

Rect bounds_of(GDALDataset& dataset) { return {0, 0, dataset.GetRasterXSize(), dataset.GetRasterYSize()}; }

std::string element(const char* name, const std::string& content, const std::string& attributes = "") {
  const std::unique_ptr<char, decltype(&VSIFree)> safe(CPLEscapeString(content.c_str(), -1, CPLES_XML),
                                                       VSIFree);
  return text("    <", name, attributes, ">", safe.get(), "</", name, ">\n");
}

std::string rectangle(const char* name, GDALDataset& of) {
  return text("    <", name, R"( xOff="0" yOff="0" xSize=")", of.GetRasterXSize(), R"(" ySize=")",
              of.GetRasterYSize(), "\"/>\n");
}

bool is_grey(const GDALColorEntry& colour) { return colour.c1 == colour.c2 && colour.c2 == colour.c3; }

// GDAL interpolates a table linearly, so stretches are halved until they are straight to within 1e-4.
void add_knots(const std::function<double(double)>& curve, int from, int to, std::string& table) {
  const int middle = (from + to) / 2;
  const double straight = std::lerp(curve(from), curve(to), double(middle - from) / (to - from));
  if (middle == from || std::abs(curve(middle) - straight) < 1e-4) {
    table += text(",", to, ":", exact_text(float(curve(to))));
    return;
  }
  add_knots(curve, from, middle, table);
  add_knots(curve, middle, to, table);
}

std::string lookup_table(const Entry& entry) {
  const Calibration calibration = entry.declared.calibration;
  // The curves take logarithms, so the table starts at the first positive value.
  const int first =
      int(std::clamp(std::floor(-calibration.offset / calibration.scale) + 1, 0.0, UINT16_MAX - 1.0));
  const auto curve = [&](double stored) {
    return entry.curve(stored * calibration.scale + calibration.offset);
  };
  std::string table = text(first, ":", exact_text(float(curve(first))));
  add_knots(curve, first, UINT16_MAX, table);
  return table;
}

// A palette's transparent entries and the no-data index go to a mask band.
std::string palette_mask(const Entry& entry, const std::string& source) {
  const GDALColorTable& palette = *entry.dataset->GetRasterBand(entry.band)->GetColorTable();
  std::string table;
  bool any = false;
  for (int i = 0; i < palette.GetColorEntryCount(); ++i) {
    const bool hidden = palette.GetColorEntry(i)->c4 == 0 || i == entry.declared.calibration.file_nodata;
    table += text(i ? "," : "", i, hidden ? ":0" : ":255");
    any |= hidden;
  }
  if (!any) return "";
  return text(R"(<MaskBand><VRTRasterBand dataType="Byte"><ComplexSource>)", source, element("LUT", table),
              "</ComplexSource></VRTRasterBand></MaskBand>\n");
}

std::string source_xml(const Entry& entry, GDALDataset& grid, const fs::path& folder) {
  std::string name = entry.dataset->GetDescription();
  std::error_code no_file;
  // Files elsewhere would not move with the VRT.
  const bool relative =
      !folder.empty() && fs::exists(name, no_file) && name.starts_with((folder / "").string());
  if (relative) name = fs::path(name).lexically_relative(folder);
  std::string xml = element("SourceFilename", name, relative ? R"( relativeToVRT="1")" : "");
  if (CSLFetchNameValue(entry.dataset->GetOpenOptions(), "HONOUR_VALID_RANGE"))
    xml += "    <OpenOptions><OOI key=\"HONOUR_VALID_RANGE\">NO</OOI></OpenOptions>\n";
  return xml + element("SourceBand", text(entry.band)) + rectangle("SrcRect", *entry.dataset) +
         rectangle("DstRect", grid);
}

// The entry covers the grid, in pixels that are whole multiples of the grid's.
std::string band_xml(const Entry& entry, int number, GDALDataset& grid, const fs::path& folder) {
  GDALRasterBand& band = *entry.dataset->GetRasterBand(entry.band);
  const Declared& declared = entry.declared;
  const double nodata = declared.calibration.file_nodata;
  // Floats can show what a mask or a table leaves out as NaN.
  const bool floats = !entry.colour && (entry.curve || entry.masked);
  const GDALDataType type = entry.colour ? GDT_Byte
                            : floats     ? GDALDataTypeUnion(band.GetRasterDataType(), GDT_Float32)
                                         : band.GetRasterDataType();
  Rect block;
  band.GetBlockSize(&block.cols, &block.rows);
  const auto side = [](int pixels) { return std::clamp(pixels, 32, 16384); };  // GDAL's limits
  std::string xml =
      text(R"(  <VRTRasterBand dataType=")", GDALGetDataTypeName(type), R"(" band=")", number,
           R"(" blockXSize=")", side(block.cols), R"(" blockYSize=")", side(block.rows), "\">\n",
           element("Description", declared.info.name), element("UnitType", declared.info.unit));
  const std::string source = source_xml(entry, grid, folder);
  std::string changes;
  if (entry.colour) {
    changes = element("ColorTableComponent", text(entry.colour));
    xml += palette_mask(entry, source);
  } else if (floats || !std::isnan(nodata)) {
    xml += element("NoDataValue", floats ? "nan" : exact_text(nodata));
  }
  const auto meaning =
      entry.colour ? GDALColorInterp(GCI_RedBand + entry.colour - 1) : band.GetColorInterpretation();
  if (meaning == GCI_RedBand + number - 1 && number <= 3)
    xml += element("ColorInterp", GDALGetColorInterpretationName(meaning));
  if (floats) changes = entry.masked ? element("UseMaskBand", "true") : element("NODATA", exact_text(nodata));
  if (entry.curve) {
    changes += element("LUT", lookup_table(entry));
  } else {
    xml += element("Scale", exact_text(declared.calibration.scale)) +
           element("Offset", exact_text(declared.calibration.offset));
    if (declared.valid)
      xml += text("    <Metadata><MDI key=\"", kValidRange, "\">", exact_text(declared.valid->low), " ",
                  exact_text(declared.valid->high), "</MDI></Metadata>\n");
  }
  if (type == GDT_Byte && metadata(band, "PIXELTYPE", "IMAGE_STRUCTURE") == "SIGNEDBYTE")
    xml += "    <Metadata domain=\"IMAGE_STRUCTURE\"><MDI key=\"PIXELTYPE\">SIGNEDBYTE</MDI></Metadata>\n";
  const char* kind = changes.empty() ? "SimpleSource" : "ComplexSource";
  return text(xml, "    <", kind, ">\n", source, changes, "    </", kind, ">\n  </VRTRasterBand>\n");
}

std::string dataset_xml(const std::vector<Entry>& entries, GDALDataset& grid,
                        const std::map<std::string, std::string>& items, const fs::path& folder) {
  VRTDataset frame(grid.GetRasterXSize(), grid.GetRasterYSize());
  Georeference::of(grid).apply_to(frame);
  frame.SetMetadataItem("NEPHOS_BANDS", text(entries.size()).c_str());
  for (const auto& [key, value] : items) frame.SetMetadataItem(key.c_str(), value.c_str());
  std::string xml = *frame.GetMetadata("xml:VRT"), bands;
  for (size_t i = 0; i < entries.size(); ++i) bands += band_xml(entries[i], int(i) + 1, grid, folder);
  return xml.insert(xml.rfind("</VRTDataset>"), bands);
}

// Whether each pixel of `coarse` is a whole number of the grid's.
bool subdivides(GDALDataset& grid, GDALDataset& coarse) {
  const Rect size = bounds_of(coarse);
  const int ratio = grid.GetRasterXSize() / size.cols;
  if (Rect{0, 0, ratio * size.cols, ratio * size.rows} != bounds_of(grid)) return false;
  // Variables of one file and size share their place, which can be slow to read.
  if (ratio == 1 && !files_of(grid).empty() && files_of(grid) == files_of(coarse)) return true;
  Georeference coarsened = Georeference::of(grid);
  for (const int term : {1, 2, 4, 5}) {
    if (coarsened.transform) (*coarsened.transform)[term] *= ratio;
  }
  return (ratio == 1 || coarsened.transform) && coarsened.agrees_with(Georeference::of(coarse), size);
}

CPLStringList warp_options(GDALDataset& own, GDALDataset& grid, const std::string& resampling) {
  const auto from = Georeference::of(own), to = Georeference::of(grid);
  if (!from.transform || !to.transform || (*to.transform)[2] != 0 || (*to.transform)[4] != 0 ||
      from.crs.empty() != to.crs.empty()) {
    fail(own.GetDescription(), " is not on the pixels of ", grid.GetDescription(),
         ", and can be resampled only if both are maps with a CRS, and the second is not rotated");
  }
  if (!Placement(from, bounds_of(own), own.GetDescription())
           .meets(Placement(to, bounds_of(grid), grid.GetDescription())))
    fail(own.GetDescription(), " lies outside ", grid.GetDescription(), ", whose pixels the stack has");
  const auto [x, width, xy, y, yx, height] = *to.transform;
  const int cols = grid.GetRasterXSize(), rows = grid.GetRasterYSize();
  CPLStringList words(CSLTokenizeString(
      text("-of VRT -ovr NONE -ot Float32 -dstnodata nan -r ", resampling == "nearest" ? "near" : resampling,
           " -te ", exact_text(x), " ", exact_text(y + rows * height), " ", exact_text(x + cols * width), " ",
           exact_text(y), " -ts ", cols, " ", rows)
          .c_str()));
  if (!to.crs.empty()) words.AddString("-t_srs").AddString(to.crs.c_str());
  return words;
}

// The result refers to a warped VRT by that one's text.
Entry warped(const Entry& entry, GDALDataset& grid, std::string resampling) {
  const GdalErrors errors;
  GDALDataset& own = *entry.dataset;
  GDALRasterBand& band = *own.GetRasterBand(entry.band);
  if (resampling == "auto")
    resampling =
        class_names_of(band).empty() && (entry.colour || !band.GetColorTable()) ? "bilinear" : "nearest";
  const GDALDatasetUniquePtr plain = open_dataset(dataset_xml({entry}, own, {}, {}), GDAL_OF_RASTER);
  const std::unique_ptr<GDALWarpAppOptions, decltype(&GDALWarpAppOptionsFree)> options(
      GDALWarpAppOptionsNew(warp_options(own, grid, resampling).List(), nullptr), GDALWarpAppOptionsFree);
  GDALDatasetH handle = plain.get();
  const GDALDatasetUniquePtr result(
      GDALDataset::FromHandle(GDALWarp("", nullptr, 1, &handle, options.get(), nullptr)));
  errors.require(result != nullptr, "Cannot resample ", own.GetDescription());
  Declared declared = Declared::of(*plain->GetRasterBand(1));
  declared.calibration.file_nodata = NAN;
  return {open_dataset(*result->GetMetadata("xml:VRT"), GDAL_OF_RASTER), 1, declared, true, 0, {}};
}

}  // namespace

bool is_paletted_picture(GDALRasterBand& band) {
  const GDALColorTable* palette = band.GetColorTable();
  if (!palette || !class_names_of(band).empty()) return false;
  // Measurements, which have a scale, a unit or more than eight bits, carry palettes only for display.
  if (band.GetRasterDataType() != GDT_Byte || band.GetScale() != 1 || *band.GetUnitType()) return false;
  for (int i = 0; i < palette->GetColorEntryCount(); ++i) {
    if (!is_grey(*palette->GetColorEntry(i)) || palette->GetColorEntry(i)->c1 != i) return true;
  }
  return false;
}

void Stack::add(const std::shared_ptr<GDALDataset>& dataset) {
  const GdalErrors quiet;
  const bool alpha = is_alpha(*dataset->GetRasterBand(dataset->GetRasterCount()));
  for (int number = 1; number <= greater(dataset->GetRasterCount() - int(alpha), 1); ++number) {
    GDALRasterBand& band = *dataset->GetRasterBand(number);
    int colours = is_paletted_picture(band) ? 1 : 0;
    for (int i = 0; colours == 1 && i < band.GetColorTable()->GetColorEntryCount(); ++i)
      colours = is_grey(*band.GetColorTable()->GetColorEntry(i)) ? 1 : 3;
    for (int colour = lesser(colours, 1); colour <= colours; ++colour)
      entries.push_back({dataset, number, Declared::of(band), has_mask(band, alpha), colour, {}});
  }
  processing.merge(processing_of(*dataset));
  std::ranges::copy(files_of(*dataset), std::back_inserter(files));
}

GDALDataset& Stack::finest() const {
  return *std::ranges::max_element(entries, {}, [](const Entry& entry) {
            return bounds_of(*entry.dataset).area();
          })->dataset;
}

std::string Stack::xml(GDALDataset& grid, const std::string& resampling, const fs::path& folder) const {
  const GdalErrors quiet;
  std::vector<Entry> placed;
  std::map<GDALDataset*, bool> copied{{&grid, true}};
  for (const Entry& entry : entries) {
    GDALDataset& own = *entry.dataset;
    if (!copied.contains(&own))
      copied[&own] = (resampling == "auto" || resampling == "nearest" || bounds_of(own) == bounds_of(grid)) &&
                     subdivides(grid, own);
    placed.push_back(copied[&own] ? entry : warped(entry, grid, resampling));
  }
  return dataset_xml(placed, grid, processing, folder);
}

}  // namespace nephos
