#include "core/training/committee/ground.h"

#include <algorithm>
#include <cmath>

#include "core/committee/voting.h"
#include "core/parallel.h"

namespace nephos {
namespace {

constexpr int kNeighbours = 4, kNeighbourDistance = 8;

// The rows of `head` up to `count`, and then those of `tail` from `first`.
Table spliced(const Table& head, int count, const Table& tail, int first) {
  Table joined(count + tail.rows() - first, tail.columns());
  for (int column = 0; column < joined.columns(); ++column) {
    for (int row = 0; row < count; ++row) joined(row, column) = head(row, column);
    for (int row = first; row < tail.rows(); ++row) joined(count + row - first, column) = tail(row, column);
  }
  return joined;
}

size_t winner(const std::vector<double>& probabilities) {
  return std::ranges::max_element(probabilities) - probabilities.begin();
}

// Low where all five pixels are unsure, and unsure in the same way. On a border some are sure, or they
// disagree. The weight of a half was chosen on the suite of docs/performance.md.
double certainty(const std::array<const std::vector<double>*, 1 + kNeighbours>& five) {
  std::vector<double> mean(five[0]->size());
  for (const auto* each : five) {
    for (size_t c = 0; c < mean.size(); ++c) mean[c] += (*each)[c] / double(five.size());
  }
  double surest = 0, farthest = 0;
  for (const auto* each : five) {
    double distance = 0;
    for (size_t c = 0; c < mean.size(); ++c) distance += std::abs((*each)[c] - mean[c]) / 2;
    surest = greater(surest, std::ranges::max(*each)), farthest = greater(farthest, distance);
  }
  return surest + farthest / 2;
}

// Half of what it would be with so many places spread evenly over the sample's extent.
double spacing_of(std::span<const ImagePixel> sample, size_t places) {
  std::map<int, std::pair<int, int>> far_corners;
  for (const auto [image, x, y] : sample) {
    auto& [right, bottom] = far_corners[image];
    right = greater(right, x), bottom = greater(bottom, y);
  }
  double area = 0;
  for (const auto& [image, corner] : far_corners) area += double(corner.first) * corner.second;
  return std::sqrt(area / double(places)) / 2;
}

}  // namespace

GroundSums::GroundSums(std::vector<ImagePixel> sample, const std::vector<Rect>& bounds)
    : pixels_(std::move(sample)), sample_size_(pixels_.size()) {
  for (size_t i = 0; !bounds.empty() && i < sample_size_ * kNeighbours; ++i) {
    const auto [image, x, y] = pixels_[i / kNeighbours];
    pixels_.push_back({image,
                       std::clamp(x + (i & 1 ? 1 : -1) * kNeighbourDistance, 0, bounds[image].cols - 1),
                       std::clamp(y + (i & 2 ? 1 : -1) * kNeighbourDistance, 0, bounds[image].rows - 1)});
  }
}

const GroundSums::Known* GroundSums::find(const Spectrum& spectrum, const Scale& scale) const {
  const auto found = std::ranges::find_if(known_, [&](const Known& each) {
    return each.scale.level == scale.level && each.scale.radii == scale.radii && each.spectrum == spectrum;
  });
  return found == known_.end() ? nullptr : &*found;
}

SampledSums GroundSums::read(std::vector<ImagePixel> pixels, Spectrum spectrum,
                             const std::vector<Scale>& scales, const SumsReader& reader) {
  for (BandScaling& band : spectrum.bands) band.reliance = 0;  // it changes no sum
  const int count = int(pixels.size());
  const bool all_known =
      std::ranges::all_of(scales, [&](const Scale& scale) { return find(spectrum, scale); });
  if (!all_known) pixels.insert(pixels.end(), pixels_.begin(), pixels_.end());
  if (!all_known && known_.size() > size_t{2} * kMaxMembers) known_.clear();
  SampledSums sums = reader(pixels, spectrum, scales);
  for (size_t s = 0; s < scales.size(); ++s) {
    if (const Known* known = find(spectrum, scales[s])) {
      for (size_t w = 0; w < sums[s].size(); ++w)
        sums[s][w] = spliced(sums[s][w], count, known->windows[w], 0);
    } else {
      known_.push_back({spectrum, scales[s], {}});
      for (const Table& window : sums[s]) known_.back().windows.push_back(spliced(window, 0, window, count));
    }
  }
  return sums;
}

Probabilities probabilities_at(const Committee& committee, const std::vector<Table>& features,
                               int first_row) {
  std::vector<Table> posteriors(features.size());
  parallel_for(features.size(), [&](size_t m) {
    posteriors[m] = cpu::posteriors_of(committee.members[m], spliced(features[m], 0, features[m], first_row));
  });
  const int classes = int(committee.priors.size());
  Probabilities all(posteriors.front().rows());
#pragma omp parallel for
  for (int row = 0; row < int(all.size()); ++row) {
    double novelty = 1;
    for (const Table& member : posteriors) novelty = std::fmax(novelty, member(row, classes));
    const double kept = 1 / lesser(novelty * novelty, 1e6);
    all[row] = sharpened(vote(committee, posteriors, row), committee.sharpness);
    for (double& p : all[row]) p = kept * p + (1 - kept) / classes;
  }
  return all;
}

std::vector<DoubtfulPlace> doubtful_places(const GroundSums& ground, const Probabilities& probabilities,
                                           const std::vector<LabelledPixels>& labelled) {
  constexpr size_t kPlaces = 20;
  const std::span sample = std::span(ground.pixels()).first(ground.sample_size());
  std::vector<std::pair<double, size_t>> ranked;
  for (size_t i = 0; i < sample.size(); ++i) {
    const std::vector<double>* around = &probabilities[sample.size() + i * kNeighbours];
    const double sure = certainty({&probabilities[i], around, around + 1, around + 2, around + 3});
    if (!labelled[sample[i].image].code_at(sample[i].x, sample[i].y) && !std::isnan(sure))
      ranked.emplace_back(sure, i);
  }
  std::ranges::sort(ranked);
  const double spacing = spacing_of(sample, kPlaces);
  std::vector<DoubtfulPlace> places;
  for (size_t r = 0; r < ranked.size() && places.size() < kPlaces; ++r) {
    const ImagePixel at = sample[ranked[r].second];
    const auto is_near = [&](const DoubtfulPlace& other) {
      return other.at.image == at.image && std::hypot(other.at.x - at.x, other.at.y - at.y) < spacing;
    };
    if (std::ranges::none_of(places, is_near))
      places.push_back({at, std::ranges::max(probabilities[ranked[r].second])});
  }
  return places;
}

double changed_share(const Training& training, const Model& previous, GroundSums& ground,
                     const SumsReader& reader) {
  const Committee& committee = *previous.committee();
  const std::vector<Scale> scales = scales_of(committee.members);
  const SampledSums sums = ground.read({}, committee.spectrum, scales, reader);
  std::vector<int> rows(ground.sample_size());
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<Table> features;
  for (size_t m = 0; m < scales.size(); ++m)
    features.push_back(cpu::features_of(committee.spectrum, scales[m], sums[m]).subset(rows));
  const Probabilities before = probabilities_at(committee, features, 0);
  double changed = 0;
  for (const int i : rows)
    changed +=
        previous.classes[winner(before[i])].name != training.model.classes[winner(training.ground[i])].name;
  return changed / double(rows.size());
}

}  // namespace nephos
