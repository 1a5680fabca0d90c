#include <algorithm>
#include <filesystem>

#include "core/text.h"
#include "geo/extended_name.h"
#include "geo/output/sink.h"

namespace nephos {
namespace {

Rect parse_box(const std::string& value) {
  std::vector<int> numbers;
  for (const std::string_view part : split(value, ':'))
    numbers.push_back(parse_number<int>(part).value_or(-1));
  if (numbers.size() != 4 || std::ranges::min(numbers) < 0 || std::ranges::max(numbers) > INT32_MAX / 2) {
    fail("A box is written like box=x:y:width:height, not '", value, "'");
  }
  return {numbers[0], numbers[1], numbers[2], numbers[3]};
}

}  // namespace

Target::Target(const std::string& extended_name, GDALDataType requested_type) : type(requested_type) {
  const ExtendedName name(extended_name);
  path = name.path;
  if (!std::filesystem::path(path).has_extension() && !std::filesystem::is_directory(path))
    path += ".tif";  // as OTB does
  constexpr std::string_view kCreationOption = "gdal:co:";
  for (const auto& [key, value] : name.options) {
    if (key == "box") {
      box = parse_box(value);
    } else if (key == "nodata") {
      nodata = parse_number<double>(value);
      if (!nodata) fail("nodata=", value, " is not a number");
    } else if (key.starts_with(kCreationOption)) {
      creation_options.SetNameValue(key.substr(kCreationOption.size()).c_str(), value.c_str());
    } else {
      fail("The option '", key, "' of ", path, " is not supported: only box, nodata and gdal:co: are");
    }
  }
}

GDALDataType file_type(const Layer& layer, const Target& target) {
  if (!layer.is_class_map()) {
    if (target.type != GDT_Unknown && target.type != GDT_Float32 && target.type != GDT_Float64) {
      fail(target.path, " holds fractions and no-data: its pixel type must be float or double");
    }
    return target.type == GDT_Unknown ? GDT_Float32 : target.type;
  }
  const double nodata = target.nodata.value_or(layer.nodata);
  if (!(nodata >= 0 && nodata <= UINT16_MAX && nodata == std::floor(nodata))) {
    fail("The no-data value of ", target.path, " must be a whole number from 0 to ", UINT16_MAX);
  }
  for (const MapClass& category : layer.legend) {
    if (category.code == nodata) fail("nodata=", nodata, " is the code of class '", category.name, "'");
  }
  // Widened where the codes would not fit.
  const double largest = greater<double>(layer.legend.back().code, nodata);
  const GDALDataType needed = largest <= UINT8_MAX ? GDT_Byte : GDT_UInt16;
  if (target.type == GDT_Unknown || (target.type == GDT_Int16 && largest > INT16_MAX) ||
      target.type == GDT_Byte)
    return needed;
  return target.type;
}

}  // namespace nephos
