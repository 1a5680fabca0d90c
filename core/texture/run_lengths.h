// What a run of pixels adds to the sums of a window or a zone.
//
// A pixel that lengthens a run from l − 1 to l adds the step between the terms of those two. A window that
// slides therefore needs to know only how far each pixel that enters or leaves it has run.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "core/texture/feature.h"
#include "core/texture/sums.h"

namespace nephos {

constexpr int kRunTerms = kRuns - kShort;
using RunTerms = std::array<double, kRunTerms>;

// From kShort on.
inline RunTerms run_terms(Level level, double length) {
  const double high = (level + 1.0) * (level + 1.0), low = 1 / high, longer = length * length,
               shorter = 1 / longer;
  return {shorter, longer, low, high, shorter * low, shorter * high, longer * low, longer * high};
}

// In windows the terms are integers of this unit, so that the order of addition cannot matter. No sum exceeds
// 511³ × 256² < 2^43 times it.
constexpr double kRunUnit = 1 << 20;

struct alignas(64) RunStep {
  int64_t terms[kRunTerms];
};

struct RunTable {
  RunTable() = default;
  RunTable(int levels, int longest) : pitch(longest + 1), steps(size_t(levels) * pitch) {
    for (int level = 0; level < levels; ++level) {
      RunStep before{};
      for (int length = 1; length <= longest; ++length) {
        const RunTerms terms = run_terms(Level(level), length);
        for (int t = 0; t < kRunTerms; ++t)
          before.terms[t] += steps[level * pitch + length].terms[t] =
              std::llrint(terms[t] * kRunUnit) - before.terms[t];
      }
    }
  }

  int pitch = 0;
  std::vector<RunStep> steps;  // [level][length]
};

// Runs are the same both ways.
inline Offset downwards(Offset offset) {
  return offset.dy < 0 || (offset.dy == 0 && offset.dx < 0) ? Offset{-offset.dx, -offset.dy} : offset;
}

// The pixels of a line in steps of `step`, from one end of `room` pixels.
NEPHOS_INLINE int longest_run(int room, int step) {
  return step == 0 ? 2 * kMaxRadius + 1 : (room - 1) / (step < 0 ? -step : step) + 1;
}

// The runs of each level and of each length.
class RunCounts {
 public:
  void add(Level level, int length) {
    if (size_t(length) >= by_length_.size()) by_length_.resize(size_t(2) * length);
    if (size_t(level) >= by_level_.size()) by_level_.resize(size_t(2) * (level + 1));
    ++by_level_[level], ++by_length_[length];
  }
  // Sets kRuns and the two after it.
  void store(double* sums) const {
    sums[kRuns] = sums[kRunLevelSquares] = sums[kRunLengthSquares] = 0;
    for (const double count : by_level_) sums[kRuns] += count, sums[kRunLevelSquares] += count * count;
    for (const double count : by_length_) sums[kRunLengthSquares] += count * count;
  }

 private:
  std::vector<double> by_level_, by_length_;
};

}  // namespace nephos
