// A piece of an image as it was read: stored values, and what turns them into physical ones.
#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <type_traits>
#include <variant>
#include <vector>

#include "core/geometry.h"

namespace nephos {

struct Calibration {
  double scale = 1, offset = 0;
  double file_nodata = NAN, user_nodata = NAN;  // stored values; NaN matches nothing

  // NaN where the pixel is invalid.
  template <class T>
  NEPHOS_INLINE double physical(T stored) const {
    // A float32 band holds its no-data value rounded to float32.
    using Compared = std::conditional_t<std::is_same_v<T, float>, float, double>;
    const double value = stored * scale + offset;
    const bool valid =
        stored != Compared(file_nodata) && stored != Compared(user_nodata) && value - value == 0;
    return valid ? value : NAN;
  }
};

// A band's pixels in host or device memory.
template <class T>
struct BandView {
  const T* stored;
  const uint8_t* mask;  // 0 is invalid; may be null
  Rect rect;
  Calibration calibration;

  // The physical value, or NaN where the pixel is invalid or outside.
  NEPHOS_INLINE double operator[](size_t at) const {
    return mask && !mask[at] ? NAN : calibration.physical(stored[at]);
  }
  NEPHOS_INLINE double operator()(int x, int y) const {
    return rect.contains(x, y) ? (*this)[rect.index(x, y)] : NAN;
  }
};
template <class T>
BandView(const T*, const uint8_t*, Rect, Calibration) -> BandView<T>;

// Other pixel types are read as double.
template <template <class> class Holder>
using OfAnyPixelType =
    std::variant<Holder<uint8_t>, Holder<int16_t>, Holder<uint16_t>, Holder<float>, Holder<double>>;

struct Band {
  template <class T>
  using Owned = std::vector<T>;
  template <class T>
  using Borrowed = std::span<const T>;

  OfAnyPixelType<Owned> stored;
  std::vector<uint8_t> mask;  // empty where there is none
  Calibration calibration;
  std::optional<OfAnyPixelType<Borrowed>> borrowed = {};  // the caller's pixels, read in place of `stored`

  // Keeps its memory if the type stays.
  template <class T>
  T* resize(size_t count) {
    auto& values = std::holds_alternative<std::vector<T>>(stored) ? std::get<std::vector<T>>(stored)
                                                                  : stored.emplace<std::vector<T>>();
    values.resize(count);
    return values.data();
  }

  // Masks the pixels of `rect`, which the band covers, for whose index `is_invalid` holds.
  template <class Predicate>
  void invalidate(const Rect& rect, Predicate is_invalid) {
    const size_t area = rect.area();
    mask.resize(area, 1);
    uint8_t* const valid = mask.data();
    for (size_t at = 0; at < area; ++at) valid[at] = is_invalid(at) ? 0 : valid[at];
  }
};

// Pixels outside `rect` count as invalid, which is what crops windows at the image's border.
struct Block {
  Rect rect;
  std::map<int, Band> bands;  // by number, from 1

  // Calls `use` with the BandView of one band.
  template <class Use>
  void visit(int number, Use&& use) const {
    const Band& band = bands.at(number);
    const uint8_t* mask = band.mask.empty() ? nullptr : band.mask.data();
    const auto view = [&](const auto& pixels) { use(BandView{pixels.data(), mask, rect, band.calibration}); };
    band.borrowed ? std::visit(view, *band.borrowed) : std::visit(view, band.stored);
  }
};

}  // namespace nephos
