// From bands to components. They are kept by cells, with a set of planes for each of a cell's 16 pixels, so
// that every later stage reads whole vectors. An invalid pixel's are NaN.

struct ScaledBand {
  const void* stored;
  const uint8_t* mask;
  size_t type;  // its index in OfAnyPixelType
  Calibration calibration;
  // The value that is compressed is (physical − shift) × gain. Before that, a logarithmic band's logarithm is
  // taken, from `least` up.
  double shift, gain;
  float least, log_centre, log_gain;
  float mean, inverse_deviation;
};

struct SpectrumView {
  const ScaledBand* bands;
  int band_count, components;
  Rect rect;             // of the bands
  const float* weights;  // [band][component]
  const float* signal;   // each component's share that is not noise
};

template <class T>
NEPHOS_INLINE void read_values(const ScaledBand& band, const Rect& rect, int x, int y, float* values) {
  constexpr int kCount = kCellSide * kLanes;
  const BandView<T> view{static_cast<const T*>(band.stored), band.mask, rect, band.calibration};
  const double shift = band.shift, gain = band.gain;
  if (!rect.contains(x, y) || x + kCount > rect.right()) {
    for (int i = 0; i < kCount; ++i) values[i] = float((view(x + i, y) - shift) * gain);
    return;
  }
  const ptrdiff_t first = rect.index(x, y);
  for (int i = 0; i < kCount; ++i)
    values[i] = float((view.calibration.physical(view.stored[first + i]) - shift) * gain);
  if (!view.mask) return;
  for (int i = 0; i < kCount; ++i) values[i] = view.mask[first + i] ? values[i] : NAN;
}

// One row of the cells' pixels, with a vector for each position in it.
using PixelRow = Floats[kCellSide];

NEPHOS_INLINE void read_scaled(const ScaledBand& band, const Rect& rect, int x, int y, PixelRow& scaled) {
  float values[kCellSide * kLanes], by_position[kCellSide][kLanes];
  (band.type == 0   ? read_values<uint8_t>(band, rect, x, y, values)
   : band.type == 1 ? read_values<int16_t>(band, rect, x, y, values)
   : band.type == 2 ? read_values<uint16_t>(band, rect, x, y, values)
   : band.type == 3 ? read_values<float>(band, rect, x, y, values)
                    : read_values<double>(band, rect, x, y, values));
  for (int lane = 0; lane < kLanes; ++lane) {
    for (int i = 0; i < kCellSide; ++i) by_position[i][lane] = values[lane * kCellSide + i];
  }
  for (int i = 0; i < kCellSide; ++i) {
    const Floats read = load(by_position[i]);
    const Floats value =
        band.least > 0 ? (binary_log(at_least(read, band.least)) - band.log_centre) * band.log_gain : read;
    const Floats size = binary_log(at_most(absolute(value), 1e9F) + 1.F);
    scaled[i] = read == read ? ((value < 0.F ? -size : size) - band.mean) * band.inverse_deviation : read;
  }
}

// Each round gives a missing band the value that the components so far imply. That converges to its
// expectation, given the other bands.
NEPHOS_OUTLINE void fill_missing_bands(const SpectrumView& spectrum, int x, int y, int position,
                                       PixelRow* components) {
  const int count = spectrum.components;
  Floats observed[kMaxComponents], signal[kMaxComponents];
  for (int k = 0; k < count; ++k) observed[k] = components[k][position];
  for (int round = 0; round < kFillingRounds; ++round) {
    for (int k = 0; k < count; ++k) {
      signal[k] = components[k][position] * spectrum.signal[k];
      components[k][position] = observed[k];
    }
    for (int b = 0; b < spectrum.band_count; ++b) {
      PixelRow scaled;
      read_scaled(spectrum.bands[b], spectrum.rect, x, y, scaled);
      const Floats missing = 1.F - one_if_number(scaled[position]);
      if (!any_positive(missing)) continue;
      const float* weights = spectrum.weights + b * count;
      Floats implied{};
      for (int k = 0; k < count; ++k) implied += signal[k] * weights[k];
      for (int k = 0; k < count; ++k) components[k][position] += implied * missing * weights[k];
    }
  }
}

// A pixel needs at least half of its bands.
NEPHOS_INLINE void find_components(Place at, SpectrumView spectrum, Cells out) {
  const int count = spectrum.components, x = at.x * kCellSide, y = at.y * kCellSide + at.layer;
  PixelRow components[kMaxComponents], missing{};
  for (int b = 0; b < spectrum.band_count; ++b) {
    PixelRow scaled;
    read_scaled(spectrum.bands[b], spectrum.rect, x, y, scaled);
    for (int i = 0; i < kCellSide; ++i) {
      missing[i] += 1.F - one_if_number(scaled[i]);
      scaled[i] = or_zero(scaled[i]);
    }
    for (int k = 0; k < count; ++k) {
      const float weight = spectrum.weights[b * count + k];
      for (int i = 0; i < kCellSide; ++i)
        components[k][i] = (b > 0 ? components[k][i] : Floats{}) + scaled[i] * weight;
    }
  }
  const float most = 0.5F * float(spectrum.band_count);
  for (int i = 0; i < kCellSide; ++i) {
    if (any_positive(missing[i] > most ? Floats{} : missing[i]))
      fill_missing_bands(spectrum, x, y, i, components);
    const Column pixel = column(out, at).from((at.layer * kCellSide + i) * count);
    for (int k = 0; k < count; ++k) pixel.set(k, missing[i] > most ? all(NAN) : components[k][i]);
  }
}
