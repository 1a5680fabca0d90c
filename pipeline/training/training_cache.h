// What training learns of some images whatever their labels. With the cache of an earlier round on the same
// images, it reads only the surroundings of the labels, and gives the same model.
#pragma once

#include "core/training/committee/ground.h"
#include "pipeline/training/survey.h"

namespace nephos {

struct TrainingCache {
  struct Entry {
    Overview overview;
    std::optional<GroundSums> ground;
  };
  // By the bands that are read, how many a pixel may lack, and whether fill is kept.
  std::map<std::tuple<std::vector<int>, int, bool>, Entry> entries;
};

}  // namespace nephos
