// The features of zones of any shape and size, from the strips of an image.
#pragma once

#include <map>

#include "core/texture/zones/zone_counts.h"

namespace nephos {

// Takes the radii out of a recipe's features, and then those that repeat. Refuses `pixel`.
void adapt_to_zones(Recipe& recipe);

class ZonalTexture {
 public:
  // The zones lie within the image.
  ZonalTexture(Recipe recipe, std::vector<Zone> zones);

  // Each strip spans the image, and they come in turn. This gives the part that it needs, with some rows
  // above, which is empty if no zone is there.
  Rect begin_strip(const Rect& strip);
  void add(const Block& block);

  // For each zone, after the last strip: a row of the features, NaN without a pair; and its valid pixels in
  // the first feature's band.
  std::vector<double> features;
  std::vector<int64_t> pixels;

 private:
  // What is counted at one offset of one band. It may serve several features.
  struct Count {
    int band;
    Offset offset;
    bool of_runs;
    SumSet needs = {};
    std::vector<HistogramSums> histograms = {};
    std::vector<size_t> features = {};
  };
  struct Partial {
    std::vector<PairCounts::Cell> cells;
    ZoneRunCounts runs;
    std::vector<double> values;  // of its count's features, once the zone has ended with a pair
  };
  struct OpenZone {
    size_t zone;
    std::vector<Partial> partials;  // for each count
  };

  void advance(const Zone& zone, const Count& count, Partial& partial, PairCounts& pairs) const;
  void finish(OpenZone& open);

  Recipe recipe_;
  std::vector<Zone> zones_;
  std::vector<Count> counts_;
  std::vector<int64_t> count_bits_ = count_bits_table(4096);
  std::vector<size_t> waiting_;  // zones, the topmost last
  std::vector<OpenZone> open_;
  Rect strip_;
  int rows_above_ = 0;
  std::map<int, cpu::LevelPlane> planes_;
};

}  // namespace nephos
