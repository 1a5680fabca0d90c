// From bands to components. They are kept by cells, with a set of planes for each of a cell's 16 pixels, so
// that every later stage reads whole vectors. An invalid pixel's are NaN.

// A band's calibration and scaling, in float32 because that takes a third of the time.
struct ScaledBand {
  const void* stored;
  const uint8_t* mask;
  size_t type;               // its index in OfAnyPixelType
  double nodata[2];          // as in Calibration
  float origin, gain, rest;  // the value to compress is (stored − origin) × gain + rest, so little cancels
  float least, log_centre, log_gain;  // unless `least` is positive: then it comes from that value's logarithm
  float mean, inverse_deviation, reliance;
};

template <class T>
ScaledBand scaled_band(const BandScaling& band, const BandView<T>& view) {
  const auto [scale, offset, file_nodata, user_nodata] = view.calibration;
  const double centre = band.least ? 0 : band.centre, gain = band.least ? 1 : 1 / band.spread;
  const auto origin = float(std::abs((centre - offset) / scale) < 1e38 ? (centre - offset) / scale : 0);
  const auto nodata = [](double value) {
    return std::is_integral_v<T> && value != std::floor(value) ? NAN : value;
  };
  return {view.stored,
          view.mask,
          OfAnyPixelType<Band::Borrowed>(std::span<const T>()).index(),
          {nodata(file_nodata), nodata(user_nodata)},
          origin,
          float(scale * gain),
          float((origin * scale + offset - centre) * gain),
          float(band.least.value_or(0)),
          float(band.centre),
          float(1 / band.spread),
          band.mean,
          1 / band.deviation,
          band.reliance};
}

struct SpectrumView {
  const ScaledBand* bands;
  int band_count, components;
  Rect rect;             // of the bands
  const float* weights;  // [band][component]
  const float* signal;   // each component's share that is not noise
};

constexpr int kRowPixels = kCellSide * kLanes;

template <class T>
NEPHOS_INLINE void read_values(const ScaledBand& band, const Rect& rect, int x, int y, float* values) {
  using Wide = std::conditional_t<std::is_same_v<T, double>, double, float>;
  const auto first = Wide(band.nodata[0]), second = Wide(band.nodata[1]);
  const float origin = band.origin, gain = band.gain, rest = band.rest;
  const auto value_of = [=](Wide stored) {
    const float value = float(stored - origin) * gain + rest;
    const bool valid = (stored != first) & (stored != second) & (stored - stored == 0);
    return valid ? value : NAN;
  };
  const T* stored = static_cast<const T*>(band.stored);
  const ptrdiff_t start = rect.index(x, y);
  const int begin = greater(rect.x - x, 0),
            end = rect.contains(rect.x, y) ? lesser(rect.right() - x, kRowPixels) : 0;
  if (begin > 0 || end < kRowPixels) {
    for (int i = 0; i < kRowPixels; ++i) values[i] = NAN;
    for (int i = begin; i < end; ++i)
      values[i] = band.mask && !band.mask[start + i] ? NAN : value_of(stored[start + i]);
    return;
  }
  for (size_t i = 0; i < kRowPixels; i += kCacheLine / sizeof(T))
    prefetch(stored + start + 4 * kRowPixels + i);
  for (int i = 0; i < kRowPixels; ++i) values[i] = value_of(stored[start + i]);
  if (!band.mask) return;
  for (int i = 0; i < kRowPixels; ++i) values[i] = band.mask[start + i] ? values[i] : NAN;
}

// One row of the cells' pixels, from left to right.
using PixelRow = Floats[kCellSide];

NEPHOS_INLINE void read_scaled(const ScaledBand& band, const Rect& rect, int x, int y, PixelRow& scaled) {
  float values[kRowPixels];
  (band.type == 0   ? read_values<uint8_t>(band, rect, x, y, values)
   : band.type == 1 ? read_values<int16_t>(band, rect, x, y, values)
   : band.type == 2 ? read_values<uint16_t>(band, rect, x, y, values)
   : band.type == 3 ? read_values<float>(band, rect, x, y, values)
                    : read_values<double>(band, rect, x, y, values));
  for (int i = 0; i < kCellSide; ++i) {
    const Floats read = load(values + i * kLanes);
    const Floats value =
        band.least > 0 ? (binary_log(at_least(read, band.least)) - band.log_centre) * band.log_gain : read;
    const Floats size = binary_log(at_most(absolute(value), 1e9F) + 1.F);
    scaled[i] = read == read ? ((value < 0.F ? -size : size) - band.mean) * band.inverse_deviation : read;
  }
}

// Each round gives a missing band the value that the components so far imply. That converges to its
// expectation, given the other bands.
NEPHOS_OUTLINE void fill_missing_bands(const SpectrumView& spectrum, int x, int y, PixelRow* components) {
  const int count = spectrum.components;
  uint32_t has_gap[kMaxCommitteeBands / 32]{};
  PixelRow scaled;
  for (int b = 0; b < spectrum.band_count; ++b) {
    read_scaled(spectrum.bands[b], spectrum.rect, x, y, scaled);
    const Floats sum = scaled[0] + scaled[1] + scaled[2] + scaled[3];
    has_gap[b / 32] |= uint32_t(any_positive(1.F - one_if_number(sum))) << b % 32;
  }
  for (int i = 0; i < kCellSide; ++i) {
    Floats observed[kMaxComponents], signal[kMaxComponents];
    for (int k = 0; k < count; ++k) observed[k] = components[k][i];
    for (int round = 0; round < kFillingRounds; ++round) {
      for (int k = 0; k < count; ++k)
        signal[k] = components[k][i] * spectrum.signal[k], components[k][i] = observed[k];
      for (int b = 0; b < spectrum.band_count; ++b) {
        if ((has_gap[b / 32] >> b % 32 & 1) == 0) continue;
        read_scaled(spectrum.bands[b], spectrum.rect, x, y, scaled);
        const float* weights = spectrum.weights + b * count;
        Floats implied{};
        for (int k = 0; k < count; ++k) implied += signal[k] * weights[k];
        implied *= 1.F - one_if_number(scaled[i]);
        for (int k = 0; k < count; ++k) components[k][i] += implied * weights[k];
      }
    }
  }
}

// Puts each pixel of a row in its cell's lane, in planes that are `step` apart.
NEPHOS_INLINE void store_by_cells(const PixelRow& values, Column first, int step) {
  float row[kRowPixels], by_position[kCellSide][kLanes];
  for (int i = 0; i < kCellSide; ++i) store(values[i], row + i * kLanes);
  NEPHOS_SIMD
  for (int lane = 0; lane < kLanes; ++lane) {
    for (int i = 0; i < kCellSide; ++i) by_position[i][lane] = row[lane * kCellSide + i];
  }
  for (int i = 0; i < kCellSide; ++i) first.set(i * step, load(by_position[i]));
}

// A layer is a row of the cells' pixels. A pixel needs at least half of its bands. If `lost` has planes, they
// get the reliance of those that it lacks.
NEPHOS_INLINE void find_components(Place at, SpectrumView spectrum, Cells out, Cells lost) {
  const int count = spectrum.components, x = at.x * kCellSide, y = at.y * kCellSide + at.layer;
  const Column first = column(out, at).from(at.layer * kCellSide * count);
  const Rect& rect = spectrum.rect;
  if (!rect.contains(rect.x, y) || x + kRowPixels <= rect.x || x >= rect.right()) {
    for (int plane = 0; plane < kCellSide * count; ++plane) first.set(plane, all(NAN));
    return;
  }
  first.prefetch_next(kCellSide * count);
  PixelRow components[kMaxComponents], missing{}, reliance{};
  for (int b = 0; b < spectrum.band_count; ++b) {
    PixelRow scaled;
    read_scaled(spectrum.bands[b], spectrum.rect, x, y, scaled);
    for (int i = 0; i < kCellSide; ++i) {
      const Floats lacks = 1.F - one_if_number(scaled[i]);
      missing[i] += lacks, reliance[i] += lacks * spectrum.bands[b].reliance;
      scaled[i] = or_zero(scaled[i]);
    }
    for (int k = 0; k < count; ++k) {
      const float weight = spectrum.weights[b * count + k];
      for (int i = 0; i < kCellSide; ++i)
        components[k][i] = (b > 0 ? components[k][i] : Floats{}) + scaled[i] * weight;
    }
  }
  const float most = 0.5F * float(spectrum.band_count);
  Floats fillable{};
  for (const Floats lacking : missing) fillable += lacking > most ? Floats{} : lacking;
  if (any_positive(fillable)) fill_missing_bands(spectrum, x, y, components);
  for (int k = 0; k < count; ++k) {
    for (int i = 0; i < kCellSide; ++i) components[k][i] = missing[i] > most ? all(NAN) : components[k][i];
    store_by_cells(components[k], first.from(k), count);
  }
  if (lost.planes > 0) store_by_cells(reliance, column(lost, at).from(at.layer * kCellSide), 1);
}
