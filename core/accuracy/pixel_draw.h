// A random sample of one class's pixels, each with a chance in proportion to its area on the ground.
#pragma once

#include <cmath>
#include <queue>

#include "core/random.h"
#include "core/runs.h"

namespace nephos {

// Ohlsson's sequential Poisson sampling: the pixels whose random number, divided by their area, is least.
// That number depends on the seed and the pixel alone, so a larger sample holds a smaller one.
class PixelDraw {
 public:
  struct Pixel {
    double key;
    int x, y;
    bool operator<(const Pixel& other) const {
      return std::tie(key, x, y) < std::tie(other.key, other.x, other.y);
    }
  };

  PixelDraw(size_t size, int seed) : size_(size), seed_(seed) {}

  // area(run) is that of any run.
  template <class Area>
  void offer(const Run& run, Area&& area) {
    const double whole = area(run);  // which no pixel of it exceeds
    const uint64_t row = row_rank(seed_, run.y);
    for (int x = run.x; x < run.end; ++x) {
      const double number = uniform(row + x);
      if (!(number < bound_ * whole)) continue;
      const double key = number / area(Run{run.y, x, x + 1, run.code});
      if (!(key < bound_)) continue;
      drawn_.push({key, x, run.y});
      if (drawn_.size() > size_) drawn_.pop();
      if (drawn_.size() == size_) bound_ = drawn_.top().key;
    }
  }

  std::vector<Pixel> take() {
    std::vector<Pixel> all;
    for (; !drawn_.empty(); drawn_.pop()) all.push_back(drawn_.top());
    return all;
  }

 private:
  size_t size_;
  int seed_;
  double bound_ = HUGE_VAL;
  std::priority_queue<Pixel> drawn_;
};

}  // namespace nephos
