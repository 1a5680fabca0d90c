#include "core/cpu_backend.h"

#include <hwy/targets.h>

#include "core/committee/cpu.h"
#include "core/parallel.h"
#include "core/pnn/cpu/search.h"
#include "core/text.h"
#include "core/texture/cpu/texture.h"

namespace nephos::cpu {
namespace {

// Computes features a tile at a time on all threads, so that they reach a predictor while they are in cache.
class FeatureStage : public Extractor {
 public:
  explicit FeatureStage(const Recipe& recipe) : texture_(recipe), features_(recipe.features.size()) {}

  void extract(const Block& block, const Grid& grid, float* features) override {
    const Planes planes = Planes::packed(features, grid.cols, grid.rows);
    for_each_tile(block, grid, SIZE_MAX, [&](const Rect& tile, Scratch& scratch) {
      texture_.extract(tile, planes.from(tile.x, tile.y), scratch.texture);
    });
  }

  // Calls predict(features, tile) for each tile. The features are packed, with `spare` planes after them.
  template <class Predict>
  void feed(const Block& block, const Rect& rect, size_t spare, Predict predict) {
    constexpr size_t kTileFloats = 1 << 20;
    const size_t planes = features_ + spare;
    for_each_tile(block, Grid::of(rect), kTileFloats / planes, [&](const Rect& tile, Scratch& scratch) {
      scratch.features.resize(greater(scratch.features.size(), planes * tile.area()));
      const Planes features = Planes::packed(scratch.features.data(), tile.cols, tile.rows);
      texture_.extract(tile, features, scratch.texture);
      predict(features, tile);
    });
  }

 private:
  struct Scratch {
    TextureScratch texture;
    std::vector<float> features;
  };

  template <class Work>
  void for_each_tile(const Block& block, const Grid& grid, size_t largest, Work work) {
    texture_.load(block, grid);
    const auto tiles = texture_.tiles(thread_count(), largest);
    scratches_.resize(thread_count());
    parallel_for(tiles.size(), [&](size_t i) { work(tiles[i], scratches_[omp_get_thread_num()]); });
  }

  Texture texture_;
  size_t features_;
  std::vector<Scratch> scratches_;
};

class CpuNetwork : public NetworkClassifier {
 public:
  CpuNetwork(const Model& model, const Rejection& rejection, bool prune)
      : stage_(model.recipe),
        tables_(model, rejection),
        axes_(model.pnn().projection.axes),
        features_(model.dimensions()),
        prune_(prune) {}

  void evaluate(const Block& block, const Rect& rect, const NetworkOutput& out) override {
    scratches_.resize(thread_count());
    stage_.feed(block, rect, axes_.empty() ? 0 : tables_.network.dimensions,
                [&](Planes features, const Rect& tile) {
                  search(tables_, {projected(features), tile, out, {0, 0, rect.cols, rect.rows}, prune_},
                         scratches_[omp_get_thread_num()]);
                });
  }

 private:
  // The coordinates go in the planes after the features.
  Planes projected(Planes features) const {
    if (axes_.empty()) return features;
    const Planes coordinates{features.row(features_, 0), features.row_pitch, features.plane_pitch};
    constexpr size_t kTogether = 16;
    const size_t area = features.plane_pitch;
    for (size_t i = 0; i < area; i += area - i >= kTogether ? kTogether : 1) {
      for (int k = 0; k < tables_.network.dimensions; ++k) {
        const double* axis = &axes_[size_t(k) * (features_ + 1)];
        (area - i >= kTogether ? project<kTogether> : project<1>)(axis, features.data + i, area, features_,
                                                                  coordinates.row(k, 0) + i);
      }
    }
    return coordinates;
  }

  FeatureStage stage_;
  PatternTables tables_;
  std::vector<double> axes_;
  int features_;
  bool prune_;
  std::vector<SearchScratch> scratches_;
};

}  // namespace

std::unique_ptr<Extractor> make_extractor(const Recipe& recipe) {
  return std::make_unique<FeatureStage>(recipe);
}

std::unique_ptr<NetworkClassifier> make_classifier(const Model& model, const Rejection& rejection,
                                                   bool prune) {
  return std::make_unique<CpuNetwork>(model, rejection, prune);
}

std::unique_ptr<Classifier> make_predictor(const Model& model, const Rejection& rejection, size_t memory) {
  if (model.committee()) return make_committee(model, rejection, memory);
  return make_classifier(model, rejection);
}

std::unique_ptr<Extractor> make_extractor(const Model& model, size_t memory) {
  return model.committee() ? make_committee_extractor(model, memory) : make_extractor(model.recipe);
}

int thread_count() { return omp_get_max_threads(); }

std::string description() {
  return text(thread_count(), thread_count() == 1 ? " thread, " : " threads, ",
              hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()));
}

}  // namespace nephos::cpu
