#include "geo/modis/granule.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <numbers>

#include "geo/gdal_support.h"
#include "geo/modis/counts.h"

namespace nephos::modis {
namespace {

struct CountsArray {
  const char* name;
  Sampling sampling;
};

constexpr auto kArrays = std::to_array<CountsArray>({{"EV_250_RefSB", {4}},
                                                     {"EV_250_Aggr500_RefSB", {2}},
                                                     {"EV_500_RefSB", {2}},
                                                     {"EV_250_Aggr1km_RefSB", {1}},
                                                     {"EV_500_Aggr1km_RefSB", {1}},
                                                     {"EV_1KM_RefSB", {1}},
                                                     {"EV_1KM_Emissive", {1}}});
constexpr int kMaxNodes = 1354, kMaxScans = 2100;  // the daylit half of an orbit

}  // namespace

bool Granule::is_in(const std::string& path, int metres) {
  return std::ranges::any_of(kArrays, [&](const CountsArray& array) {
    return (metres == 0 || array.sampling.metres() == metres) && Array::find(path, array.name);
  });
}

Granule::Granule(const std::string& path) {
  name = path, stem = std::filesystem::path(path).stem();
  files = {path};
  for (const auto& [array_name, sampling] : kArrays) {
    if (!channels_.empty() && sampling.node_pixels != sampling_.node_pixels) break;
    sampling_ = sampling;
    if (const auto counts = Array::find(path, array_name)) add_channels(array_name, *counts);
  }
  if (channels_.empty()) {
    open_dataset(path, GDAL_OF_RASTER);  // which may know better what is wrong
    fail(path, " is no MODIS level 1B granule: it has no EV_250_RefSB, EV_500_RefSB or EV_1KM_RefSB");
  }
  std::ranges::stable_sort(channels_, {},
                           [](const Channel& channel) { return std::atoi(channel.band.c_str()); });
  for (const Channel& channel : channels_) bands.push_back(band_info(channel.band, channel.emissive));

  const int scan_rows = sampling_.scan_rows(), node_pixels = sampling_.node_pixels;
  if (bounds.rows % scan_rows != 0 || bounds.cols % node_pixels != 0 || bounds.cols < 2 * node_pixels)
    fail(path, " has ", bounds.cols, "x", bounds.rows, " pixels, which are not whole scans of ", scan_rows,
         " rows");
  require_between(text("The width of ", path), bounds.cols, 1, kMaxNodes * node_pixels);
  require_between(text("The number of scans in ", path), bounds.rows / scan_rows, 1, kMaxScans);
  file_block = {0, 0, bounds.cols, scan_rows};
  declares_fill_ = true;
  processing = {{kSensor, "MODIS"}, {kSunCorrected, "NO"}};
  geolocation_ = Geolocation::read(path, bounds, sampling_);
  if (geolocation_) georeference = geolocation_->georeference();
}

void Granule::add_channels(const std::string& array_name, const Array& counts) {
  const bool emissive = array_name.ends_with("Emissive");
  const std::string quantity = emissive ? "radiance" : "reflectance",
                    listed = counts.text_attribute("band_names");
  const auto scales = counts.attribute(quantity + "_scales"),
             offsets = counts.attribute(quantity + "_offsets");
  const auto names = split(listed, ',');
  const size_t planes = counts.planes();
  if (scales.size() != planes || offsets.size() != planes)
    fail(array_name, " of ", name, " lacks the ", quantity, "_scales and ", quantity,
         "_offsets of its bands");
  const Rect size{0, 0, counts.cols(), counts.rows()};
  const auto uncertainty = Array::find(name, array_name + "_Uncert_Indexes");
  if ((!channels_.empty() && size != bounds) ||
      (uncertainty && Rect{0, 0, uncertainty->cols(), uncertainty->rows()} != size))
    fail("The bands and the uncertainties of ", name, " are not all of one size");
  bounds = size;
  for (size_t plane = 0; plane < planes; ++plane) {
    const std::string band =
        names.size() == planes && !listed.empty() ? std::string(names[plane]) : text(channels_.size() + 1);
    const float scale =
        scales[plane] > 0 ? float(scales[plane]) : NAN;  // a band that was switched off is empty
    channels_.push_back({band, array_name, int(plane), scale, float(offsets[plane]), emissive, {}, {}, {}});
  }
}

std::string Granule::changed_since_format_1() {
  if (sampling_.metres() != 250) return "all bands of a granule of 500 m or 1 km";
  for (const Channel& channel : channels_) {
    const Array counts = Array::find(name, channel.array).value();
    const auto is_read_anew = [cloud = aggregates_cloud(channel.band)](uint16_t count) {
      return count == kAboveRange || (count == kCannotAggregate && !cloud);
    };
    for (int row = 0; row < bounds.rows; row += file_block.rows) {
      if (std::ranges::any_of(counts.read<uint16_t>(channel.plane, row, file_block.rows), is_read_anew))
        return "MODIS's flags 65528 and 65529 correctly";
    }
  }
  return "";
}

void Granule::correct_for_sun(const std::string& geo_path) {
  const auto zenith = Array::find(geo_path, "SolarZenith");
  if (!zenith) {
    open_dataset(geo_path, GDAL_OF_RASTER);
    fail(geo_path, " is no MOD03 or MYD03 file: it has no SolarZenith");
  }
  const auto places = Geolocation::read(geo_path, bounds, sampling_);
  if (zenith->cols() != bounds.cols / sampling_.node_pixels ||
      zenith->rows() != bounds.rows / sampling_.node_pixels ||
      (geolocation_ && places && !geolocation_->is_of_the_same_swath_as(*places)))
    fail(geo_path, " is of another swath than ", name,
         ": take the one with the same date and time in its name");
  // A 1 km granule's own geolocation is coarser.
  if (places && (!geolocation_ || sampling_.node_pixels == 1))
    georeference = (geolocation_ = places)->georeference();
  files.push_back(geo_path);
  processing[kSunCorrected] = "YES";

  constexpr float kHundredth = std::numbers::pi / 18000;  // of a degree, in which angles are stored
  sun_ = zenith->read<float>(0, 0, zenith->rows());
  for (float& value : sun_) value = value < 0 ? NAN : std::cos(value * kHundredth);
}

void Granule::hold(int band, int top, int bottom) {
  Channel& channel = channels_[band - 1];
  if (!channel.counts) {
    channel.counts = Array::find(name, channel.array);
    channel.uncertainty = Array::find(name, channel.array + "_Uncert_Indexes");
    if (!channel.counts) fail("Cannot open ", name, " again");
  }
  const int rows = sampling_.scan_rows(), first = top / rows, end = divide_up(bottom, rows);
  std::erase_if(channel.scans, [&](const auto& scan) { return scan.first < first || scan.first >= end; });
  for (int scan = first; scan < end; ++scan) {
    if (channel.scans.contains(scan)) continue;
    auto counts = channel.counts->read<uint16_t>(channel.plane, scan * rows, rows);
    const auto doubts = channel.uncertainty
                            ? channel.uncertainty->read<uint8_t>(channel.plane, scan * rows, rows)
                            : std::vector<uint8_t>(counts.size());
    std::ranges::transform(counts, doubts, counts.begin(),
                           [cloud = aggregates_cloud(channel.band)](uint16_t count, uint8_t doubt) {
                             return usable_count(count, doubt, cloud);
                           });
    channel.scans[scan] = std::move(counts);
  }
}

void Granule::fill(int band, const Rect& rect, float* out) const {
  const Channel& channel = channels_[band - 1];
  const float scale = channel.scale, offset = channel.offset;
  for (int y = rect.y; y < rect.bottom(); ++y, out += rect.cols) {
    const uint16_t* counts =
        &channel.scans.at(y / sampling_.scan_rows())[bounds.index(rect.x, y % sampling_.scan_rows())];
    for (int x = 0; x < rect.cols; ++x)
      out[x] = counts[x] == kUnusable ? NAN : (float(counts[x]) - offset) * scale;
    if (!sun_.empty() && !channel.emissive) divide_by_sun(y, rect, out);
  }
}

void Granule::divide_by_sun(int y, const Rect& rect, float* row) const {
  constexpr float kLowest = 0.0348995F;  // the cosine of 88°: beyond that, noise would be all there is
  const int node_pixels = sampling_.node_pixels, scan_rows = sampling_.scan_rows(),
            cols = bounds.cols / node_pixels;
  const auto node_row = float((y % scan_rows + 0.5 - sampling_.pixel_row(0)) / node_pixels);
  const int upper = std::clamp(int(node_row), 0, kScanNodes - 2);
  const float* above = &sun_[size_t(y / scan_rows * kScanNodes + upper) * cols];
  const auto at = [&](int col) {
    return above[col] + (above[cols + col] - above[col]) * (node_row - float(upper));
  };
  for (int x = rect.x, node = x / node_pixels; x < rect.right(); ++node) {
    const int col = lesser(node, cols - 2);
    const float left = at(col), step = (at(col + 1) - left) / float(node_pixels);
    for (const int end = lesser((node + 1) * node_pixels, rect.right()); x < end; ++x, ++row) {
      const float cosine = left + step * float(x - col * node_pixels);
      *row = cosine > 0 ? *row / greater(cosine, kLowest) : NAN;
    }
  }
}

void Granule::read_bands(const std::vector<int>& numbers, Block& block) {
  for (const int band : numbers) {
    hold(band, block.rect.y, block.rect.bottom());
    block.bands[band] = {std::move(block.bands[band].stored), {}, {}};
    fill(band, block.rect, block.bands[band].resize<float>(block.rect.area()));
  }
}

}  // namespace nephos::modis
