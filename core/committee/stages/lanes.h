// Arithmetic on Floats. A library's logarithm and exponential differ from one back end to the next.

// Where a stage runs: the first of kLanes cells in a row, and one of the stage's independent layers.
struct Place {
  int x, y, layer;
};

template <class To, class From>
NEPHOS_INLINE To same_bits(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

NEPHOS_INLINE Floats load(const float* from) {
#ifdef __CUDA_ARCH__
  return *from;  // memcpy would go byte by byte
#else
  Floats values;
  memcpy(&values, from, sizeof values);
  return values;
#endif
}

NEPHOS_INLINE void store(Floats values, float* to) {
#ifdef __CUDA_ARCH__
  *to = values;
#else
  memcpy(to, &values, sizeof values);
#endif
}

NEPHOS_INLINE Floats all(float value) { return value - Floats{}; }

template <class Value>
NEPHOS_INLINE Floats from_lanes(Value value_of_lane) {
  float values[kLanes];
  for (int lane = 0; lane < kLanes; ++lane) values[lane] = value_of_lane(lane);
  return load(values);
}

NEPHOS_INLINE bool any_positive(Floats values) {
  float lanes[kLanes];
  store(values, lanes);
  int found = 0;
  for (const float value : lanes) found |= value > 0;
  return found != 0;
}

// These four give the second where the first is NaN.
NEPHOS_INLINE Floats higher(Floats a, Floats b) { return a > b ? a : b; }
NEPHOS_INLINE Floats lower(Floats a, Floats b) { return a < b ? a : b; }
NEPHOS_INLINE Floats at_least(Floats x, float limit) { return higher(x, all(limit)); }
NEPHOS_INLINE Floats at_most(Floats x, float limit) { return lower(x, all(limit)); }

NEPHOS_INLINE Floats or_zero(Floats x) { return x == x ? x : Floats{}; }
NEPHOS_INLINE Floats one_if_number(Floats x) { return x == x ? all(1) : Floats{}; }
NEPHOS_INLINE Floats absolute(Floats x) { return same_bits<Floats>(same_bits<Ints>(x) & 0x7fffffff); }

NEPHOS_INLINE Floats square_root(Floats x) {
  float lanes[kLanes];
  store(x, lanes);
  for (float& value : lanes) value = sqrtf(value);
  return load(lanes);
}

// Adding this to a small float leaves the nearest whole number in its lowest bits.
constexpr float kRounder = 0x1.8p23F;

// For normal positive numbers, within 2e-7 and a rounding: the series of artanh on [√½, √2).
NEPHOS_INLINE Floats binary_log(Floats x) {
  // Lanes beyond a row's end can hold anything, and a sign would make the integers overflow.
  const Ints bits = same_bits<Ints>(absolute(x)), exponent = (bits - 0x3f3504f3) >> 23;
  const auto mantissa = same_bits<Floats>(bits - exponent * (1 << 23));
  const Floats s = (mantissa - 1.F) / (mantissa + 1.F), t = s * s;
  return (same_bits<Floats>(exponent + 0x4b400000) - kRounder) +
         s * (2.88539008F + t * (0.961796694F + t * (0.577078016F + t * 0.412198583F)));
}

// For x under 100, within 3e-7 relative: Taylor's series on [−½, ½]. It stops at 2^−60, so that products of
// two are never subnormal.
NEPHOS_INLINE Floats binary_exp(Floats x) {
  x = at_least(x, -60);
  const Floats rounded = x + kRounder, f = x - (rounded - kRounder);
  const Floats tail = 0.0555041087F + f * (0.00961812911F + f * (0.00133335581F + f * 0.000154035304F));
  return (1.F + f * (0.693147181F + f * (0.240226507F + f * tail))) *
         same_bits<Floats>(((same_bits<Ints>(rounded) + 127) & 0xff) << 23);
}

constexpr size_t kCacheLine = 64;

// A stage works on more planes at once than a processor's own prefetching can follow.
NEPHOS_INLINE void prefetch([[maybe_unused]] const void* address) {
#ifndef __CUDA_ARCH__
  __builtin_prefetch(address, 0, 2);
#endif
}

// The planes of a lattice at one place.
struct Column {
  float* first;
  ptrdiff_t pitch;

  NEPHOS_INLINE Floats operator[](int plane) const { return load(first + plane * pitch); }
  NEPHOS_INLINE void set(int plane, Floats values) const { store(values, first + plane * pitch); }
  NEPHOS_INLINE void add(int plane, Floats values) const { set(plane, (*this)[plane] + values); }
  NEPHOS_INLINE void prefetch_next(int planes) const {
    for (int plane = 0; plane < planes; ++plane) prefetch(first + plane * pitch + kCacheLine / sizeof(float));
  }
  NEPHOS_INLINE Column from(int plane) const { return {first + plane * pitch, pitch}; }
};

NEPHOS_INLINE Column column(const Cells& cells, int x, int y) { return {cells.at(x, y), cells.pitch()}; }
NEPHOS_INLINE Column column(const Cells& cells, Place at) { return column(cells, at.x, at.y); }
