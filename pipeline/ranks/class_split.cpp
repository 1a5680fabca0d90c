#include "pipeline/ranks/class_split.h"

#include <algorithm>

#include "core/parallel.h"
#include "core/pnn/shares.h"
#include "core/texture/point_texture.h"

namespace nephos {
namespace {

// The memory behind a Classification.
struct Results {
  Results(size_t pixels, bool with_confidence, size_t planes, bool with_tallies)
      : pixels(pixels),
        labels(pixels),
        confidence(with_confidence ? pixels : 0),
        probabilities(planes * pixels),
        tallies(with_tallies ? pixels : 0) {}

  NetworkOutput view() {
    const auto or_null = [](auto& values) { return values.empty() ? nullptr : values.data(); };
    return {{labels.data(), or_null(confidence), or_null(probabilities)}, or_null(tallies)};
  }

  size_t pixels;
  std::vector<uint16_t> labels;
  std::vector<float> confidence, probabilities;
  std::vector<bounds::Tally> tallies;
};

struct Stretch {
  size_t first, count;
};

// Calls visit(span) for a stretch of each plane, which are `pitch` apart.
template <class Visit>
void for_each_plane(const NetworkOutput& of, size_t planes, size_t pitch, Stretch stretch, Visit visit) {
  visit(std::span(of.labels + stretch.first, stretch.count));
  if (of.confidence) visit(std::span(of.confidence + stretch.first, stretch.count));
  if (of.tallies) visit(std::span(of.tallies + stretch.first, stretch.count));
  for (size_t plane = 0; plane < planes; ++plane)
    visit(std::span(of.probabilities + plane * pitch + stretch.first, stretch.count));
}

// Each rank tallies its classes for all the pixels, and then decides a stretch of the pixels from everyone's
// tallies. No rank receives more than it sends.
class ClassSplit : public Classifier {
 public:
  ClassSplit(const Model& model, const Rejection& rejection, const Team& team, const ShareMaker& make)
      : team_(team),
        network_(model, rejection),
        shares_(share_classes(model, team_.size)),
        own_(make(shares_[team_.rank].part_of(model))),
        projection_(model.pnn().projection),
        features_(model.dimensions()),
        texture_(model.recipe),
        scratches_(omp_get_max_threads(), PointTexture::Scratch(model.recipe.levels)) {
    std::erase_if(shares_, [](const ClassShare& share) { return share.classes.empty(); });  // the last ones
  }

  void classify(const Block& block, const Rect& rect, const Classification& out) override {
    constexpr size_t kBytesAtOnce = size_t{16} << 20;
    const size_t planes = out.probabilities ? network_.classes : 0;
    const size_t pixels = kBytesAtOnce / (sizeof(bounds::Tally) + planes * sizeof(float));
    for (const Rect& rows : rect.tiles(rect.cols, int(greater<size_t>(pixels / rect.cols, 1)))) {
      Results decided = decide(block, rows, tally(block, rows, planes > 0), out);
      Message message;
      for_each_plane(decided.view(), planes, decided.pixels, {0, decided.pixels},
                     [&](auto values) { message.put_span(values); });
      std::vector<Message> all = team_.gather(std::move(message));
      for (size_t rank = 0; rank < all.size(); ++rank) {
        Stretch stretch = stretch_of(rank, rows);
        stretch.first += rect.index(rows.x, rows.y);
        for_each_plane({out}, planes, rect.area(), stretch,
                       [&](auto values) { all[rank].take_span(values); });
      }
    }
  }

 private:
  Stretch stretch_of(size_t rank, const Rect& rect) const {
    const size_t first = rect.area() * rank / team_.size;
    return {first, rect.area() * (rank + 1) / team_.size - first};
  }

  // Returns each share's results for this rank's stretch.
  std::vector<Results> tally(const Block& block, const Rect& rect, bool probabilities) {
    const auto planes_of = [&](size_t rank) { return probabilities ? shares_[rank].classes.size() : 0; };
    std::vector<Message> to_each(team_.size);
    if (own_) {
      Results own(rect.area(), false, planes_of(team_.rank), true);
      own_->evaluate(block, rect, own.view());
      for (size_t rank = 0; rank < to_each.size(); ++rank) {
        for_each_plane(own.view(), planes_of(team_.rank), own.pixels, stretch_of(rank, rect),
                       [&](auto values) { to_each[rank].put_span(values); });
      }
    }
    std::vector<Message> from_each = team_.exchange(std::move(to_each));
    std::vector<Results> all;
    for (size_t rank = 0; rank < shares_.size(); ++rank) {
      Results& results = all.emplace_back(stretch_of(team_.rank, rect).count, false, planes_of(rank), true);
      for_each_plane(results.view(), planes_of(rank), results.pixels, {0, results.pixels},
                     [&](auto values) { from_each[rank].take_span(values); });
    }
    return all;
  }

  Results decide(const Block& block, const Rect& rect, std::vector<Results> tallied,
                 const Classification& wanted) {
    constexpr size_t kBatch = 1024;
    const auto [first, count] = stretch_of(team_.rank, rect);
    Results decided(count, wanted.confidence != nullptr, wanted.probabilities ? network_.classes : 0, false);
    if (count == 0) return decided;
    const NetworkOutput out = decided.view();
    std::vector<NetworkOutput> parts;
    for (Results& results : tallied) parts.push_back(results.view());
    const int top = int(first / rect.cols), bottom = int((first + count - 1) / rect.cols);
    texture_.load(block, {rect.x, rect.y + top, rect.cols, bottom - top + 1});

    parallel_for(divide_up(count, kBatch), [&, first = first, count = count](size_t batch) {
      std::vector<float> features(features_);
      for (size_t i = batch * kBatch; i < lesser((batch + 1) * kBatch, count); ++i) {
        if (decide_from_shares(network_, shares_, parts, i, count, out)) continue;
        texture_.extract(rect.x + int((first + i) % rect.cols), rect.y + int((first + i) / rect.cols),
                         features.data(), scratches_[omp_get_thread_num()]);
        network_.classify_exactly(projection_.apply(features, features_), out, i, count);
      }
    });
    return decided;
  }

  const Team& team_;
  Network network_;
  std::vector<ClassShare> shares_;  // by rank
  std::unique_ptr<NetworkClassifier> own_;
  Projection projection_;
  int features_;
  PointTexture texture_;  // for near ties
  std::vector<PointTexture::Scratch> scratches_;
};

}  // namespace

std::unique_ptr<Classifier> make_class_split(const Model& model, const Rejection& rejection, const Team& team,
                                             const ShareMaker& make) {
  return std::make_unique<ClassSplit>(model, rejection, team, make);
}

}  // namespace nephos
