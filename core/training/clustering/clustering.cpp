#include "core/training/clustering/clustering.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/parallel.h"
#include "core/random.h"
#include "core/text.h"
#include "core/training/clustering/embedding.h"
#include "core/training/clustering/k_means.h"

namespace nephos {
namespace {

using Eigen::Index, Eigen::MatrixXf;

// A window is compared with one that hardly overlaps it, or its mere width would make it seem coherent.
int pair_distance(const Scale& scale, int radius) {
  const int width = (2 * radius + 1) << scale.level;
  return width <= 16 ? 8 : width * 4 / 5;
}

// Reflected into the image.
ImagePixel moved(ImagePixel from, int distance, double angle, const Rect& bounds) {
  const auto within = [](int start, double step, int length) {
    const int end = start + int(std::lround(step));
    return std::clamp(end < 0 || end >= length ? 2 * start - end : end, 0, length - 1);
  };
  return {from.image, within(from.x, distance * std::cos(angle), bounds.cols),
          within(from.y, distance * std::sin(angle), bounds.rows)};
}

// What one of two nearby places tells of the other's cluster, in nats.
double mutual_information(const std::vector<int>& first, const std::vector<int>& second, int count) {
  Eigen::ArrayXXd joint = Eigen::ArrayXXd::Zero(count, count);
  for (size_t i = 0; i < first.size(); ++i) joint(first[i], second[i]) += 1 / double(first.size());
  const auto entropy = [](const Eigen::ArrayXXd& shares) {
    return -(shares * shares.max(1e-30).log()).sum();
  };
  return entropy(joint.rowwise().sum()) + entropy(joint.colwise().sum()) - entropy(joint);
}

// Splitting a true kind only parts neighbours at random. So the number grows while that tells enough more.
// Unless a few clusters are clear, more are given, since a user can merge them but cannot split them.
int best_count(const MatrixXf& own, const MatrixXf& near, uint64_t seed) {
  constexpr int kFewest = 2, kMost = 16;
  constexpr double kClear = 0.7;  // of all that they could tell
  std::vector<double> told(kMost + 1);
  parallel_for(kMost + 1 - kFewest, [&](size_t i) {
    const int count = int(i) + kFewest;
    const KMeans means = KMeans::fit(own, count, 2, seed);
    told[count] = mutual_information(means.nearest(own), means.nearest(near), count);
  });
  const auto best_for = [&](double least_gain) {
    int best = kFewest;
    for (int count = kFewest; count <= kMost; ++count)
      best = told[count] - told[best] > least_gain * std::log(double(count) / best) ? count : best;
    return best;
  };
  const int few = best_for(0.5);
  return told[few] > kClear * std::log(few) ? few : best_for(0.25);
}

// `ranked` are the pixels of a cluster, the most typical first.
std::vector<ImagePixel> well_apart(const std::vector<ImagePixel>& ranked, int distance) {
  constexpr size_t kTypical = 8;
  std::vector<ImagePixel> kept;
  for (size_t i = 0; i < (ranked.size() + 1) / 2 && kept.size() < kTypical; ++i) {
    const auto is_near = [at = ranked[i], distance](ImagePixel other) {
      return other.image == at.image && std::hypot(other.x - at.x, other.y - at.y) < distance;
    };
    if (std::ranges::none_of(kept, is_near)) kept.push_back(ranked[i]);
  }
  return kept;
}

// The features of all the windows, with a column for each row of `sums`.
MatrixXf features_at(const Spectrum& spectrum, std::span<const Scale> scales, const SampledSums& sums) {
  MatrixXf all(0, sums[0][0].rows());
  for (size_t s = 0; s < scales.size(); ++s) {
    const Table table = cpu::features_of(spectrum, scales[s], sums[s]);
    all.conservativeResize(all.rows() + table.columns(), Eigen::NoChange);
    all.bottomRows(table.columns()) =
        MatrixXf::NullaryExpr(table.columns(), table.rows(),
                              [&](Index feature, Index row) { return table(int(row), int(feature)); });
  }
  return all;
}

}  // namespace

Clustering::Clustering(const std::vector<int>& bands, const Pixels& ground, const std::vector<Rect>& bounds,
                       const Options& options, const SumsReader& read)
    : inputs_{{}, bands, ground}, seed_(options.seed) {
  constexpr size_t kLeastPixels = 16;
  constexpr int kUsualRadius = 40;
  if (ground.size() < kLeastPixels) fail("The images have only ", ground.size(), " valid pixels");
  const Spectrum spectrum = fit_spectrum(bands, ground);
  Design& design =
      inputs_.design.emplace(design_committee(spectrum, {}, options.radius.value_or(kUsualRadius)));
  if (!design.wide.empty()) design.narrow.clear();
  scales_ = scales_of(design.all());
  // By default the widest only helps to map the clusters: in finding them, it would blur their borders.
  compared_ = scales_.size() - (options.radius ? 0 : 1);

  const auto count = Index(ground.size());
  for (const PixelSampler::Pixel& pixel : ground) pixels_.push_back(pixel.at);
  std::map<int, Index> first_at;     // by distance
  std::vector<Index> first_of_pair;  // for each feature
  for (const Scale& scale : std::span(scales_).first(compared_)) {
    for (const int radius : scale.radii) {
      const auto [entry, is_new] = first_at.try_emplace(pair_distance(scale, radius), std::ssize(pixels_));
      for (Index i = 0; is_new && i < count; ++i)
        pixels_.push_back(
            moved(pixels_[i], entry->first, 2 * std::numbers::pi * uniform(i), bounds[pixels_[i].image]));
      first_of_pair.insert(first_of_pair.end(), scale.statistics.size(), entry->second);
    }
  }
  sums_ = read(pixels_, spectrum, scales_);
  const MatrixXf features = features_at(spectrum, std::span(scales_).first(compared_), sums_);
  MatrixXf near(features.rows(), count);
  for (Index f = 0; f < near.rows(); ++f) near.row(f) = features.row(f).segment(first_of_pair[f], count);

  const Embedding embedding(features.leftCols(count), near);
  const MatrixXf all = embedding.of(features), own = all.leftCols(count), beside = embedding.of(near);
  constexpr int kStarts = 8;
  const KMeans means =
      KMeans::fit(own, options.count ? *options.count : best_count(own, beside, seed_), kStarts, seed_);
  labels_ = means.nearest(all);

  std::map<int, std::vector<Index>> members;
  for (Index i = 0; i < count; ++i) members[labels_[i]].push_back(i);
  if (members.size() < 2) fail("The images look the same everywhere, so they have no clusters");
  std::multimap<float, int> by_brightness;
  for (const auto& [label, rows] : members) by_brightness.emplace(features(0, rows).mean(), label);
  const Eigen::ArrayXf unlikeness =
      ((own - means.centres(Eigen::all, std::vector(labels_.begin(), labels_.begin() + count)))
           .colwise()
           .norm() +
       (own - beside).colwise().norm())
          .transpose();
  std::vector<int> numbers(means.centres.cols(), -1);
  for (const auto& [brightness, label] : by_brightness) {
    std::vector<Index>& rows = members[label];
    std::ranges::stable_sort(rows, {}, [&](Index i) { return unlikeness[i]; });
    std::vector<ImagePixel> ranked;
    for (const Index i : rows) ranked.push_back(pixels_[i]);
    numbers[label] = int(clusters.size());
    clusters.push_back({double(rows.size()) / double(count), well_apart(ranked, greater(width(), 16))});
  }
  for (Index i = 0; i < all.cols(); ++i) labels_[i] = std::isnan(features(0, i)) ? -1 : numbers[labels_[i]];
}

Model Clustering::model(const std::vector<int>& codes) const {
  CommitteeInputs inputs = inputs_;
  std::map<std::array<int, 3>, int> row_of;
  for (int i = 0; i < int(pixels_.size()); ++i) {
    const auto [image, x, y] = pixels_[i];
    if (row_of.try_emplace({image, x, y}, i).second && labels_[i] >= 0)
      inputs.samples.push_back({image, x, y, codes[labels_[i]], i, i, 0, 0});
  }
  std::ranges::stable_sort(inputs.samples, {}, &Sample::code);
  // Training asks only for pixels whose sums were read already.
  const SumsReader recall = [&](const std::vector<ImagePixel>& pixels, const Spectrum& /*spectrum*/,
                                const std::vector<Scale>& /*scales*/) {
    std::vector<int> rows;
    for (const auto [image, x, y] : pixels) rows.push_back(row_of.at({image, x, y}));
    SampledSums sums(sums_.size());
    for (size_t s = 0; s < sums.size(); ++s) {
      for (const Table& window : sums_[s]) sums[s].push_back(window.subset(rows));
    }
    return sums;
  };
  constexpr int kPatterns = 16;  // a cluster is compact, and more would only slow the map
  inputs.patterns = kPatterns;
  GroundSums ground({pixels_.begin(), pixels_.begin() + std::ssize(inputs.ground)}, {});
  return train_committee(std::move(inputs), {.seed = seed_}, ground, recall, [](double /*fraction*/) {})
      .model;
}

}  // namespace nephos
