#include "core/committee/moments.h"

#include "core/text.h"

namespace nephos {

std::string CellStatistic::name() const {
  const int distance = 1 << index / kDirections, direction = index % kDirections;
  switch (kind) {
    case kMean: return text("mean:c", index + 1);
    case kDeviation: return text("stddev:c", index + 1);
    case kCube: return "cube";
    case kDifference:
      return text("difference:", distance * across(direction), ",", distance * down(direction));
    case kRoughness: return text("roughness:d", 1 << index);
    case kAnisotropy: return text("anisotropy:d", 1 << index);
    default: return text(kind == kContrast ? "contrast:d" : "patchiness:d", 1 << index);
  }
}

std::vector<CellStatistic> cell_statistics(int components, int level) {
  using enum CellStatistic::Kind;
  std::vector<CellStatistic> all;
  const auto add = [&](CellStatistic::Kind kind, int first, int end) {
    for (int index = first; index < end; ++index) all.push_back({kind, index});
  };
  add(kMean, 0, components);
  if (level == 0) return all;
  add(kDeviation, 0, Moments{components}.leading());
  add(kCube, 0, 1);
  add(kDifference, 0, kDistances * kDirections);
  add(kRoughness, 0, kDistances);
  add(kAnisotropy, 0, kDistances);
  add(kContrast, kCellLevel, level + 1);
  add(kPatchiness, kCellLevel, level + 1);
  return all;
}

}  // namespace nephos
