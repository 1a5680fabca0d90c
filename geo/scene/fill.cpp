#include "geo/scene/fill.h"

#include <algorithm>
#include <array>
#include <cfloat>
#include <limits>
#include <span>
#include <utility>

namespace nephos {
namespace {

// 9.96921e36 is netCDF's default.
constexpr std::array kUsualValues{
    -999.0,    -999.9,         -999.99, -9999.0, -9999.9,          -32767.0, -32768.0, -99999.0,
    -999999.0, -2147483648.0,  -1e30,   -3.4e38, -double{FLT_MAX}, -DBL_MAX, 1e20,     9.969209968386869e36,
    3.4e38,    double{FLT_MAX}};

// A collar is made of runs this long, across or down, which dark pixels of the scene seldom are.
constexpr int kFlatRun = 12;
// JPEG leaves a black gap within kLossyNoise of 0, and ripples of up to kRipple within kRippleReach pixels.
constexpr int kLossyNoise = 6, kRipple = 24, kRippleReach = 5;

enum Flatness : uint8_t { kUneven, kAtTheBorder, kFlat };

// Whether it is as far from 0 as the usual values are.
template <class T>
bool is_extreme(T stored) {
  if constexpr (std::is_floating_point_v<T>) return (stored <= -999) | (stored >= T(1e20));
  return int(stored) <= -999;
}

template <class T>
bool is_among(T stored, std::span<const double> values) {
  using Compared = std::conditional_t<std::is_same_v<T, float>, float, double>;
  return is_extreme(stored) &&
         std::ranges::any_of(values, [&](double value) { return stored == Compared(value); });
}

// How far each pixel is from `value`, in the band where it is farthest; −1 where no band is valid.
std::vector<float> distances(const Block& block, const std::vector<int>& bands, double value) {
  std::vector<float> farthest(block.rect.area(), -1);
  for (const int band : bands) {
    block.visit(band, [&](const auto view) {
      const bool all_valid = !view.mask && std::isnan(view.calibration.file_nodata);
      for (size_t at = 0; at < farthest.size(); ++at) {
        const float distance = std::abs(float(view.stored[at]) - float(value));
        if (all_valid || !std::isnan(view[at])) farthest[at] = greater(farthest[at], distance);
      }
    });
  }
  return farthest;
}

// Marks the runs within `tolerance`. A short one counts where the image's border cuts it off.
std::vector<uint8_t> flatness(const std::vector<float>& distance, const Rect& rect, const Rect& image,
                              float tolerance) {
  std::vector<uint8_t> marks(rect.area(), kUneven);
  const auto end_run = [&](size_t end, int length, size_t step, bool at_border) {
    const uint8_t mark = length >= kFlatRun ? kFlat : at_border ? kAtTheBorder : kUneven;
    for (int i = 1; i <= length; ++i) marks[end - i * step] = greater(marks[end - i * step], mark);
  };
  std::vector<int> down(rect.cols + 1);  // the length of each column's run so far
  for (int y = rect.y; y <= rect.bottom(); ++y) {
    for (int x = rect.x, across = 0; x <= rect.right(); ++x) {
      const size_t at = rect.index(x, y);
      int& above = down[x - rect.x];
      if (x < rect.right() && y < rect.bottom() && distance[at] <= tolerance && distance[at] >= 0) {
        ++across, ++above;
      } else if (across + above > 0) {
        end_run(at, across, 1, x == across || x == image.cols);
        end_run(at, above, rect.cols, y == above || y == image.rows);
        across = above = 0;
      }
    }
  }
  return marks;
}

float quantile(std::vector<float>& values, double share) {
  if (values.empty()) return NAN;
  const auto nth = values.begin() + ptrdiff_t(share * double(values.size() - 1));
  std::ranges::nth_element(values, nth);
  return *nth;
}

// Distances from the suspect value, by where their pixels lie.
struct Evidence {
  std::vector<float> flat, beside, others;  // `beside` the flat pixels are among the others
  size_t strays = 0;                        // within the tolerance, but in no run
  bool reaches_border = false;

  void add(const std::vector<float>& distance, const Rect& rect, const Rect& image, float tolerance) {
    const std::vector<uint8_t> marks = flatness(distance, rect, image, tolerance);
    const auto is_flat = [&](int x, int y) {
      return rect.contains(x, y) && marks[rect.index(x, y)] == kFlat;
    };
    for (int y = rect.y; y < rect.bottom(); ++y) {
      for (int x = rect.x; x < rect.right(); ++x) {
        const float own = distance[rect.index(x, y)];
        if (is_flat(x, y)) {
          flat.push_back(own);
          reaches_border |= x == 0 || y == 0 || x + 1 == image.cols || y + 1 == image.rows;
        } else if (own > tolerance) {
          others.push_back(own);
          if (is_flat(x - 1, y) || is_flat(x + 1, y) || is_flat(x, y - 1) || is_flat(x, y + 1))
            beside.push_back(own);
        } else {
          strays += own >= 0 && marks[rect.index(x, y)] == kUneven;
        }
      }
    }
  }

  // A mask or a class map has few values, and its 0 is one of them.
  bool is_of_a_measurement() const {
    constexpr size_t kFew = 8;
    std::vector<float> seen;
    for (size_t i = 0; i < others.size() && seen.size() <= kFew; ++i) {
      if (std::ranges::count(seen, others[i]) == 0) seen.push_back(others[i]);
    }
    return seen.size() > kFew;
  }

  // True zeros, as of rain or deep shadow, lie at the foot of a slope, occur singly too, and have values
  // close to them. Fill lacks at least two of those signs.
  bool shows_fill() {
    const bool step = quantile(beside, 0.5) > quantile(others, 0.25), alone = strays * 5000 <= others.size(),
               apart = quantile(others, 0.001) > quantile(others, 0.5) / 20;
    return int(step) + int(alone) + int(apart) >= 2;
  }
};

}  // namespace

Fill::Fill(Image image) : image_(std::move(image)) {
  // The first and last bands of a spectrometer are often blank.
  const int count = image_.bands;
  for (int i = 1; i <= lesser(count, 3); ++i) probed_.push_back(count > 16 ? count * i / 4 : i);
}

// A usual value is fill unless the band has others of its size, as decibels or depths may.
const std::vector<double>& Fill::fill_values(int band, const std::vector<int>& bands_read) {
  if (fill_values_.contains(band)) return fill_values_[band];
  for (const int number : bands_read) fill_values_[number].assign(kUsualValues.begin(), kUsualValues.end());
  for (const Rect& window : image_.sample) {
    image_.read(window, bands_read, scratch_);
    for (const int number : bands_read) {
      scratch_.visit(number, [&](const auto view) {
        for (size_t at = 0; at < window.area(); ++at) {
          const double stored = view.stored[at];
          if (!is_extreme(2 * stored) || std::isnan(view[at]) || is_among(view.stored[at], kUsualValues))
            continue;
          std::erase_if(fill_values_[number],
                        [&](double value) { return stored / value > 0.5 && stored / value < 2; });
        }
      });
    }
  }
  return fill_values_[band];
}

const std::optional<Fill::Collar>& Fill::collar(double value) {
  const auto [entry, is_new] = collars_.try_emplace(value);
  std::optional<Collar>& found = entry->second;
  if (!is_new) return found;
  const bool may_be_lossy = image_.colour && value == 0;
  Evidence exact, lossy;
  for (const Rect& window : image_.sample) {
    image_.read(window, probed_, scratch_);
    // In one band, a 0 beside a declared no-data value is meant.
    if (image_.bands == 1 && !std::isnan(scratch_.bands[1].calibration.file_nodata)) return found;
    const std::vector<float> distance = distances(scratch_, probed_, value);
    exact.add(distance, window, image_.bounds, 0);
    if (may_be_lossy) lossy.add(distance, window, image_.bounds, kLossyNoise);
  }

  // Bytes are often clipped, so their flat areas must come in from outside.
  const bool bytes = std::holds_alternative<std::vector<uint8_t>>(scratch_.bands[probed_.front()].stored);
  const bool placed = !exact.flat.empty() && (exact.reaches_border || !bytes);
  if (placed && exact.is_of_a_measurement() &&
      (may_be_lossy ? quantile(exact.beside, 0.5) > kLossyNoise : exact.shows_fill()))
    found = {value, false};
  if (!found && lossy.reaches_border && lossy.is_of_a_measurement() &&
      (quantile(lossy.flat, 0.5) == 0 || quantile(lossy.others, 0.02) > 2 * kLossyNoise))
    found = {value, true};
  return found;
}

void Fill::leave_out(const Collar& collar, const std::vector<int>& bands, Block& block) {
  const int reach = collar.lossy ? kRippleReach : 1;
  const float tolerance = collar.lossy ? kLossyNoise : 0, ripple = collar.lossy ? kRipple : 0;
  // In strips, which bounds the memory.
  for (const Rect& strip : block.rect.tiles(block.rect.cols, 256)) {
    image_.read(strip.padded({kFlatRun + reach, kFlatRun + reach}), probed_, scratch_);
    const Rect around = scratch_.rect;
    const std::vector<float> distance = distances(scratch_, probed_, collar.value);
    const std::vector<uint8_t> marks = flatness(distance, around, image_.bounds, tolerance);
    const auto is_near_a_run = [&](int x, int y) {
      const Rect near = Rect{x, y, 1, 1}.padded({reach, reach}).cropped(around);
      for (int row = near.y; row < near.bottom(); ++row) {
        const uint8_t* first = &marks[around.index(near.x, row)];
        if (std::any_of(first, first + near.cols, std::identity())) return true;
      }
      return false;
    };
    std::vector<size_t> filled;
    for (int y = strip.y; y < strip.bottom(); ++y) {
      for (int x = strip.x; x < strip.right(); ++x) {
        const size_t at = around.index(x, y);
        if (distance[at] <= ripple && (marks[at] || (distance[at] >= 0 && is_near_a_run(x, y))))
          filled.push_back(block.rect.index(x, y));
      }
    }
    for (const int number : filled.empty() ? std::vector<int>() : bands) {
      Band& band = block.bands[number];
      band.mask.resize(block.rect.area(), 1);
      block.visit(number, [&](const auto view) {
        for (const size_t at : filled) {
          if (std::abs(view.stored[at] - collar.value) <= ripple) band.mask[at] = 0;
        }
      });
      met_ = true;
    }
  }
}

void Fill::leave_out(const std::vector<int>& bands, Block& block) {
  std::map<double, std::vector<int>> suspects;  // bands, by the value of their collar
  for (const int number : bands) {
    Band& band = block.bands[number];
    block.visit(number, [&]<class T>(const BandView<T>& view) {
      const auto dark = T(image_.colour ? kRipple : 0);
      constexpr T kTop = std::numeric_limits<T>::max();
      const size_t area = block.rect.area();
      uint8_t has_dark = 0, has_top = 0, has_extreme = 0;
      for (const T stored : std::span(view.stored, area))
        has_dark |= (stored >= 0) & (stored <= dark), has_top |= stored == kTop,
            has_extreme |= is_extreme(stored);
      const double declared = band.calibration.file_nodata;
      if (has_dark && declared != 0) suspects[0].push_back(number);
      // One band of bytes is too often saturated.
      if (has_top && std::is_integral_v<T> && std::isnan(declared) && (sizeof(T) > 1 || image_.colour))
        suspects[kTop].push_back(number);

      const auto is_fill = [&](size_t at, std::span<const double> values) {
        return is_extreme(view.stored[at]) && !std::isnan(view[at]) && is_among(view.stored[at], values);
      };
      size_t first = has_extreme ? 0 : area;
      while (first < area && !is_fill(first, kUsualValues)) ++first;
      if (first == area) return;
      const std::vector<double>& values = fill_values(number, bands);
      band.invalidate(block.rect, [&](size_t at) { return is_fill(at, values) && (met_ = true); });
    });
  }
  for (const auto& [value, numbers] : suspects) {
    if (const std::optional<Collar>& found = collar(value)) leave_out(*found, numbers, block);
  }
}

}  // namespace nephos
