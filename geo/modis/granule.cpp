#include "geo/modis/granule.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "geo/gdal_support.h"
#include "geo/modis/counts.h"

namespace nephos::modis {
namespace {

constexpr const char* kCounts = "EV_250_RefSB";
constexpr int kMaxCols = 5416, kMaxScans = 2100;  // the daylit half of an orbit

}  // namespace

bool Granule::is_in(const std::string& path) { return Array::find(path, kCounts).has_value(); }

Granule::Granule(const std::string& path, const std::vector<unsigned>& planes) {
  name = path;
  files = {path};
  for (const unsigned plane : planes) {
    const auto counts = Array::find(path, kCounts);
    if (!counts) {
      open_dataset(path, GDAL_OF_RASTER);  // which may know better what is wrong
      fail(path, " is no MOD02QKM or MYD02QKM granule: it has no ", kCounts);
    }
    const auto scales = counts->attribute("reflectance_scales"),
               offsets = counts->attribute("reflectance_offsets");
    if (counts->planes() != 2 || scales.size() != 2 || offsets.size() != 2 || !(scales[plane] > 0))
      fail(kCounts, " of ", path,
           " lacks its two bands, or their reflectance_scales and reflectance_offsets");
    bounds = {0, 0, counts->cols(), counts->rows()};
    auto uncertainty = Array::find(path, text(kCounts, "_Uncert_Indexes"));
    channels_.push_back({int(plane), float(scales[plane]), float(offsets[plane]), *counts, uncertainty, {}});
    if (uncertainty && Rect{0, 0, uncertainty->cols(), uncertainty->rows()} != bounds)
      fail("The uncertainties of ", path, " are not of the size of its bands");
  }
  if (bounds.rows % kScanRows != 0 || bounds.cols % kNodePixels != 0 || bounds.cols < 2 * kNodePixels)
    fail(path, " has ", bounds.cols, "x", bounds.rows, " pixels, which are not whole scans of ", kScanRows,
         " rows");
  require_between(text("The width of ", path), bounds.cols, 1, kMaxCols);
  require_between(text("The number of scans in ", path), bounds.rows / kScanRows, 1, kMaxScans);
  band_count = int(planes.size());
  geolocation_ = Geolocation::read(path, bounds);
  if (geolocation_) georeference = geolocation_->georeference();
}

void Granule::correct_for_sun(const std::string& geo_path) {
  const auto zenith = Array::find(geo_path, "SolarZenith");
  if (!zenith) {
    open_dataset(geo_path, GDAL_OF_RASTER);
    fail(geo_path, " is no MOD03 or MYD03 file: it has no SolarZenith");
  }
  const auto places = Geolocation::read(geo_path, bounds);
  if (zenith->cols() != bounds.cols / kNodePixels || zenith->rows() != bounds.rows / kNodePixels ||
      (geolocation_ && places && !geolocation_->is_of_the_same_swath_as(*places)))
    fail(geo_path, " is of another swath than ", name,
         ": take the one with the same date and time in its name");
  if (!geolocation_ && places) georeference = (geolocation_ = places)->georeference();
  files.push_back(geo_path);

  constexpr float kHundredth = std::numbers::pi / 18000;  // of a degree, in which angles are stored
  sun_ = zenith->read<float>(0, 0, zenith->rows());
  for (float& value : sun_) value = value < 0 ? NAN : std::cos(value * kHundredth);
}

void Granule::hold(int band, int top, int bottom) {
  Channel& channel = channels_[band - 1];
  const int first = top / kScanRows, end = divide_up(bottom, kScanRows);
  std::erase_if(channel.scans, [&](const auto& scan) { return scan.first < first || scan.first >= end; });
  for (int scan = first; scan < end; ++scan) {
    if (channel.scans.contains(scan)) continue;
    auto counts = channel.counts.read<uint16_t>(channel.plane, scan * kScanRows, kScanRows);
    const auto doubts = channel.uncertainty
                            ? channel.uncertainty->read<uint8_t>(channel.plane, scan * kScanRows, kScanRows)
                            : std::vector<uint8_t>(counts.size());
    std::ranges::transform(counts, doubts, counts.begin(),
                           [](uint16_t count, uint8_t doubt) { return usable_count(count, doubt); });
    channel.scans[scan] = std::move(counts);
  }
}

void Granule::fill(int band, const Rect& rect, float* out) const {
  const Channel& channel = channels_[band - 1];
  const float scale = channel.scale, offset = channel.offset;
  for (int y = rect.y; y < rect.bottom(); ++y, out += rect.cols) {
    const uint16_t* counts = &channel.scans.at(y / kScanRows)[bounds.index(rect.x, y % kScanRows)];
    for (int x = 0; x < rect.cols; ++x)
      out[x] = counts[x] == kUnusable ? NAN : (float(counts[x]) - offset) * scale;
    if (!sun_.empty()) divide_by_sun(y, rect, out);
  }
}

void Granule::divide_by_sun(int y, const Rect& rect, float* row) const {
  constexpr float kLowest = 0.0348995F;  // the cosine of 88°: beyond that, noise would be all there is
  const int cols = bounds.cols / kNodePixels;
  const auto node_row = float((y % kScanRows + 0.5 - pixel_row(0)) / kNodePixels);
  const int upper = std::clamp(int(node_row), 0, kScanNodes - 2);
  const float* above = &sun_[size_t(y / kScanRows * kScanNodes + upper) * cols];
  const auto at = [&](int col) {
    return above[col] + (above[cols + col] - above[col]) * (node_row - float(upper));
  };
  for (int x = rect.x, end = 0; x < rect.right();) {
    const int col = lesser(x / kNodePixels, cols - 2);
    const float left = at(col), step = (at(col + 1) - left) / kNodePixels;
    for (end = lesser((x / kNodePixels + 1) * kNodePixels, rect.right()); x < end; ++x, ++row) {
      const float cosine = left + step * float(x - col * kNodePixels);
      *row = cosine > 0 ? *row / greater(cosine, kLowest) : NAN;
    }
  }
}

void Granule::read_bands(const std::vector<int>& bands, Block& block) {
  for (const int band : bands) {
    hold(band, block.rect.y, block.rect.bottom());
    block.bands[band] = {std::move(block.bands[band].stored), {}, {}};
    fill(band, block.rect, block.bands[band].resize<float>(block.rect.area()));
  }
}

}  // namespace nephos::modis
