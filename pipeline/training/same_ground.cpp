#include "pipeline/training/same_ground.h"

#include <numeric>

namespace nephos {
namespace {

std::vector<ImagePixel> spread_over(const Rect& rect, int image, int side) {
  std::vector<ImagePixel> pixels;
  const int across = lesser(side, rect.cols), down = lesser(side, rect.rows);
  for (const Rect& cell : Rect{0, 0, across, down}.tiles(1, 1))
    pixels.push_back({image, rect.x + int((rect.cols - 1.0) * cell.x / greater(across - 1, 1)),
                      rect.y + int((rect.rows - 1.0) * cell.y / greater(down - 1, 1))});
  return pixels;
}

// Of pairs of values; 0 if there are too few to tell.
double correlation(std::span<const float> pairs) {
  double count = 0, a = 0, b = 0, aa = 0, bb = 0, ab = 0;
  for (size_t i = 0; i < pairs.size(); i += 2) {
    const double x = pairs[i], y = pairs[i + 1];
    if (!std::isnan(x + y)) ++count, a += x, b += y, aa += x * x, bb += y * y, ab += x * y;
  }
  return count < 30 ? 0 : (count * ab - a * b) / std::sqrt((count * aa - a * a) * (count * bb - b * b));
}

}  // namespace

SameGround::SameGround(std::vector<Image> images) : images_(std::move(images)), site_(images_.size()) {
  // In a long series the nearest few link all that belong together.
  constexpr size_t kMaxPartners = 100;
  std::iota(site_.begin(), site_.end(), 0);
  for (int second = 1; second < int(images_.size()); ++second) {
    const size_t before = pairs_.size();
    for (int first = second - 1; first >= 0 && pairs_.size() < before + kMaxPartners; --first) {
      if (images_[first].placement.crs().empty() == images_[second].placement.crs().empty())
        add_pair(first, second);
    }
  }
}

std::optional<ImagePixel> SameGround::carried(ImagePixel pixel, int to, bool inside) const {
  const Placement &from = images_[pixel.image].placement, &target = images_[to].placement;
  Point place = from.to_ground({pixel.x + 0.5, pixel.y + 0.5});
  if (from.crs() != target.crs())
    reprojections_.try_emplace({from.crs(), target.crs()}, from.crs(), target.crs())
        .first->second.apply({&place, 1});
  place = target.to_pixel(target.nearest(place));
  if (!(std::abs(place.x) + std::abs(place.y) < 1e9)) return std::nullopt;
  const ImagePixel found{to, int(std::floor(place.x)), int(std::floor(place.y))};
  return !inside || images_[to].bounds.contains(found.x, found.y) ? std::optional(found) : std::nullopt;
}

void SameGround::add_pair(int first, int second) {
  OGREnvelope shared;  // in the first's pixels
  for (const ImagePixel pixel : spread_over(images_[first].bounds, first, 9)) {
    if (carried(pixel, second, true)) shared.Merge(pixel.x, pixel.y);
  }
  for (const ImagePixel pixel : spread_over(images_[second].bounds, second, 9)) {
    if (const auto twin = carried(pixel, first, true)) shared.Merge(twin->x, twin->y);
  }
  if (!shared.IsInit()) return;
  const size_t start = probes_.size();
  const Rect overlap{int(shared.MinX), int(shared.MinY), int(shared.MaxX - shared.MinX) + 1,
                     int(shared.MaxY - shared.MinY) + 1};
  for (const ImagePixel pixel : spread_over(overlap, first, 14)) {
    if (const auto twin = carried(pixel, second, true)) probes_.insert(probes_.end(), {pixel, *twin});
  }
  pairs_.push_back({first, second, start, probes_.size()});
}

bool SameGround::labels_agree(const Pair& pair) const {
  int compared = 0, agreed = 0;
  for (const auto& [from, to] : {std::pair(pair.first, pair.second), {pair.second, pair.first}}) {
    for (const std::vector<Run>* runs : {&labels_[from]->areas, &labels_[from]->points}) {
      constexpr size_t kRuns = 100;
      for (size_t i = 0, count = lesser(kRuns, runs->size()); i < count; ++i) {
        const Run& run = (*runs)[i * runs->size() / count];
        if (const auto twin = carried({from, (run.x + run.end) / 2, run.y}, to, true))
          ++compared, agreed += labels_[to]->code_at(twin->x, twin->y) == run.code;
      }
    }
  }
  return compared > 0 && agreed >= 0.85 * compared;
}

void SameGround::decide(const std::vector<float>& values, std::vector<const LabelledPixels*> labels) {
  labels_ = std::move(labels);
  for (const Pair& pair : pairs_) {
    const int a = root_of(pair.first, site_), b = root_of(pair.second, site_);
    if (a != b &&
        (correlation(std::span(values).subspan(pair.first_probe, pair.end_probe - pair.first_probe)) > 0.6 ||
         labels_agree(pair)))
      site_[greater(a, b)] = lesser(a, b);
  }
  for (int image = 0; image < int(site_.size()); ++image) site_[image] = root_of(image, site_);
}

void SameGround::find_twins(std::vector<Sample>& samples, int first_image) const {
  for (Sample& sample : samples) {
    const ImagePixel own{first_image + sample.image, sample.x, sample.y};
    if (site_[own.image] != own.image) sample.twin = carried(own, site_[own.image], false);
    if (!sample.twin && first_image > 0) sample.twin = own;
  }
}

bool SameGround::is_labelled(ImagePixel pixel, int images) const {
  for (int image = 0; image < images; ++image) {
    const auto twin = site_[image] == site_[pixel.image] ? carried(pixel, image, true) : std::nullopt;
    if (twin && labels_[image]->code_at(twin->x, twin->y)) return true;
  }
  return false;
}

}  // namespace nephos
