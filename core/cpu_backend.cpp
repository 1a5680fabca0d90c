#include "core/cpu_backend.h"

#include <hwy/targets.h>

#include "core/parallel.h"
#include "core/pnn/cpu/search.h"
#include "core/text.h"
#include "core/texture/cpu/texture.h"

namespace nephos::cpu {
namespace {

class CpuExtractor : public Extractor {
 public:
  explicit CpuExtractor(const Recipe& recipe) : texture_(recipe) {}

  void extract(const Block& block, const Grid& grid, float* features) override {
    texture_.load(block, grid);
    const Planes planes = Planes::packed(features, grid.cols, grid.rows);
    const auto tiles = texture_.tiles(thread_count(), SIZE_MAX);
    scratches_.resize(thread_count());
    parallel_for(tiles.size(), [&](size_t i) {
      texture_.extract(tiles[i], planes.from(tiles[i].x, tiles[i].y), scratches_[omp_get_thread_num()]);
    });
  }

 private:
  Texture texture_;
  std::vector<TextureScratch> scratches_;
};

class CpuClassifier : public Classifier {
 public:
  CpuClassifier(const Model& model, const Rejection& rejection, bool prune)
      : texture_(model.recipe),
        tables_(model, rejection),
        projection_(model.projection),
        features_(model.dimensions()),
        prune_(prune) {}

  // A tile's features go straight from the texture kernels to the network.
  void classify(const Block& block, const Rect& rect, const Classification& out) override {
    constexpr size_t kTileFloats = 1 << 20;
    const size_t dimensions = features_ + (projection_.axes.empty() ? 0 : tables_.network.dimensions);
    texture_.load(block, Grid::of(rect));
    const auto tiles = texture_.tiles(thread_count(), kTileFloats / dimensions);
    scratches_.resize(thread_count());
    parallel_for(tiles.size(), [&](size_t i) {
      const Rect& tile = tiles[i];
      Scratch& scratch = scratches_[omp_get_thread_num()];
      scratch.features.resize(greater(scratch.features.size(), dimensions * tile.area()));
      const Planes features = Planes::packed(scratch.features.data(), tile.cols, tile.rows);
      texture_.extract(tile, features, scratch.texture);
      search(tables_, {projected(features), tile, out, {0, 0, rect.cols, rect.rows}, prune_}, scratch.search);
    });
  }

 private:
  struct Scratch {
    TextureScratch texture;
    SearchScratch search;
    std::vector<float> features;
  };

  // The coordinates go in the planes after the features.
  Planes projected(Planes features) const {
    if (projection_.axes.empty()) return features;
    const Planes coordinates{features.row(features_, 0), features.row_pitch, features.plane_pitch};
    constexpr size_t kTogether = 16;
    const size_t area = features.plane_pitch;
    for (size_t i = 0; i < area; i += area - i >= kTogether ? kTogether : 1) {
      for (int k = 0; k < tables_.network.dimensions; ++k) {
        const double* axis = &projection_.axes[size_t(k) * (features_ + 1)];
        (area - i >= kTogether ? project<kTogether> : project<1>)(axis, features.data + i, area, features_,
                                                                  coordinates.row(k, 0) + i);
      }
    }
    return coordinates;
  }

  Texture texture_;
  PatternTables tables_;
  Projection projection_;
  int features_;
  bool prune_;
  std::vector<Scratch> scratches_;
};

}  // namespace

std::unique_ptr<Extractor> make_extractor(const Recipe& recipe) {
  return std::make_unique<CpuExtractor>(recipe);
}

std::unique_ptr<Classifier> make_classifier(const Model& model, const Rejection& rejection, bool prune) {
  return std::make_unique<CpuClassifier>(model, rejection, prune);
}

int thread_count() { return omp_get_max_threads(); }

std::string description() {
  return text(thread_count(), thread_count() == 1 ? " thread, " : " threads, ",
              hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()));
}

}  // namespace nephos::cpu
