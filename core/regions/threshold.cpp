#include "core/regions/threshold.h"

#include <cstring>

#include "core/text.h"

namespace nephos {
namespace {

// Whether a stored value lies between two physical ones.
template <class T>
auto test_for(const Calibration& calibration, double above, double below) {
  using Compared = std::conditional_t<std::is_same_v<T, double>, double, float>;
  const auto is_within = [calibration, low = Compared(above), high = Compared(below)](T stored) {
    const auto value = Compared(calibration.physical(stored));
    return (value > low) & (value < high);
  };
  if constexpr (std::is_floating_point_v<T>) {
    return is_within;
  } else {
    // The stored values that pass are a range, less any no-data, and many times faster to compare.
    T first = std::numeric_limits<T>::min(), last = std::numeric_limits<T>::max();
    while (first < last && !is_within(first)) ++first;
    while (first < last && !is_within(last)) --last;
    return [first, last, any = is_within(first)](T stored) {
      return any & (stored >= first) & (stored <= last);
    };
  }
}

template <class T>
RunRows runs_within(const BandView<T>& view, double above, double below) {
  const auto is_within = test_for<T>(view.calibration, above, below);
  const Rect rect = view.rect;
  const int cols = rect.cols;
  RunRows rows{rect.y};
  std::vector<uint8_t> flags(rect.cols + 1);
  uint8_t* const within = flags.data();
  for (int y = rect.y; y < rect.bottom(); ++y, rows.end_row()) {
    const ptrdiff_t row = rect.index(rect.x, y);
    const T* const stored = view.stored + row;
    // Only the pixels that pass, which are often few, are checked for being valid.
    NEPHOS_SIMD
    for (int x = 0; x < cols; ++x) within[x] = is_within(stored[x]);
    for (int x = 0; const void* found = std::memchr(within + x, 1, rect.cols - x);) {
      const int start = x = int(static_cast<const uint8_t*>(found) - within);
      while (within[x] && !std::isnan(view[row + x])) ++x;
      x > start ? rows.runs.push_back({y, rect.x + start, rect.x + x, Threshold::kCode}) : void(++x);
    }
  }
  return rows;
}

}  // namespace

std::string Threshold::name() const {
  if (above == -HUGE_VAL) return "below " + exact_text(below);
  return below == HUGE_VAL ? "above " + exact_text(above)
                           : text("between ", exact_text(above), " and ", exact_text(below));
}

RunRows Threshold::runs(const Block& block) const {
  RunRows rows;
  block.visit(1, [&](const auto& view) { rows = runs_within(view, above, below); });
  return rows;
}

void Threshold::add_values(const Block& block, const Run& run, Totals& totals) const {
  block.visit(1, [&](const auto& view) {
    for (int x = run.x; x < run.end; ++x) totals += {0, view(x, run.y), sign() * view(x, run.y)};
  });
}

}  // namespace nephos
