// From features to each network's posteriors, and their product.

// The kernel is (1 + d² / 32)^−16 at d bandwidths: nearly a Gaussian, but cheaper, and with tails that still
// tell which class is nearest at hundreds of bandwidths. Its base is scaled by kKernelScale and cut at the
// inverse of that, so that the power uses all of float32's range and stays within it.
constexpr float kKernelScale = 1.F / 128;
constexpr int kTogether = 4;  // patterns

struct NetworkView {
  int features = 0, dimensions = 0, classes = 0;
  int axis_count = 0;  // with those for novelty, if that is wanted
  const float *centre = nullptr, *axes = nullptr;
  const int* class_start = nullptr;  // in groups of kTogether
  const float* patterns = nullptr;   // [group][the coordinates, then the weight][pattern]
  float gain = 0;                    // from coordinates to the units of the kernel's base
  float weight = 0;
  float inverse_familiar = 0;  // 0 if novelty is not wanted
};

// A feature that is no-data counts as typical.
NEPHOS_INLINE Floats project(const NetworkView& network, int axis, Column features) {
  const float* weights = network.axes + axis * network.features;
  Floats sum{};
  for (int f = 0; f < network.features; ++f) sum += or_zero(features[f] - network.centre[f]) * weights[f];
  return sum;
}

NEPHOS_INLINE Floats density(const NetworkView& network, int c, const Floats* query) {
  const int dimensions = network.dimensions;
  Floats sum{};
  for (int group = network.class_start[c]; group < network.class_start[c + 1]; ++group) {
    const float* patterns = network.patterns + group * (dimensions + 1) * kTogether;
    Floats bases[kTogether];
    for (Floats& base : bases) base = all(kKernelScale);
    for (int d = 0; d < dimensions; ++d) {
      for (int i = 0; i < kTogether; ++i) {
        const Floats gap = query[d] - patterns[d * kTogether + i];
        bases[i] += gap * gap;
      }
    }
    Floats terms{};
    for (int i = 0; i < kTogether; ++i) {
      Floats kernel = 1.F / at_most(bases[i], 1 / kKernelScale);
      for (int squaring = 0; squaring < 4; ++squaring) kernel *= kernel;
      terms += kernel * patterns[dimensions * kTogether + i];
    }
    sum += terms;
  }
  return sum;
}

// Writes each class's posterior with the floor added. Returns the novelty, which is over 1 on novel ground:
// the squared distance of a single pattern that would give the classes' total density, and that along the
// other axes.
NEPHOS_INLINE Floats evaluate(const NetworkView& network, Column features, Column out) {
  Floats query[kMaxAxes], total{};
  for (int d = 0; d < network.dimensions; ++d) query[d] = project(network, d, features) * network.gain;
  for (int c = 0; c < network.classes; ++c) {
    const Floats own = density(network, c, query);
    out.set(c, own), total += own;
  }
  for (int c = 0; c < network.classes; ++c) out.set(c, (out[c] + total * kPosteriorFloor) / total);
  if (network.inverse_familiar == 0) return Floats{};
  const Floats base = 1.F / square_root(square_root(square_root(square_root(total))));
  Floats distance = at_least(base - kKernelScale, 0) / (network.gain * network.gain);
  for (int axis = network.dimensions; axis < network.axis_count; ++axis) {
    const Floats rest = project(network, axis, features);
    distance += rest * rest;
  }
  return at_most(distance * network.inverse_familiar, 1e12F);
}

// The posteriors, the novelty, and 1. All are 0 in a cell without a valid pixel, which so takes no part in
// interpolation.
NEPHOS_INLINE void find_posteriors(Place at, NetworkView network, Cells features, Cells moments, Cells out) {
  const Column to = column(out, at);
  const Floats present = at_most(column(moments, at)[Moments::kPixels], 1);
  to.set(network.classes, evaluate(network, column(features, at), to));
  for (int plane = 0; plane <= network.classes; ++plane) to.set(plane, to[plane] * present);
  to.set(network.classes + 1, present);
}

// The coordinates in place of the posteriors and the novelty.
NEPHOS_INLINE void find_coordinates(Place at, NetworkView network, Cells features, Cells moments, Cells out) {
  const Column to = column(out, at);
  const Floats present = at_most(column(moments, at)[Moments::kPixels], 1);
  for (int d = 0; d < network.dimensions; ++d) to.set(d, project(network, d, column(features, at)) * present);
  to.set(network.dimensions, present);
}

NEPHOS_INLINE Floats resampled(const Cells& from, Place at, int plane, int shift) {
  if (shift == 0) return column(from, at)[plane];
  return from_lanes([&](int i) { return from.interpolated(at.x + i, at.y, plane, shift); });
}

// Votes have the planes that posteriors have. Until find_shares, they are sums of logarithms.
NEPHOS_INLINE void start_votes(Place at, const float* log_priors, Cells votes) {
  for (int c = 0; c < votes.planes; ++c)
    column(votes, at).set(c, all(c < votes.planes - 2 ? log_priors[c] : 0));
}

NEPHOS_INLINE void add_votes(Place at, float weight, int shift, Cells posteriors, Cells votes) {
  const int classes = votes.planes - 2;
  const Column to = column(votes, at);
  const Floats unit = 1.F / at_least(resampled(posteriors, at, classes + 1, shift), 1e-9F);
  for (int c = 0; c < classes; ++c)
    to.add(c, weight * binary_log(at_least(resampled(posteriors, at, c, shift) * unit, 1e-9F)));
  const Floats novelty = resampled(posteriors, at, classes, shift) * unit;
  to.set(classes, novelty > to[classes] ? novelty : to[classes]);
}

NEPHOS_INLINE void find_shares(Place at, Cells moments, Cells votes) {
  const int classes = votes.planes - 2;
  const Column own = column(votes, at);
  const Floats present = at_most(column(moments, at)[Moments::kPixels], 1);
  Floats highest = own[0], total{};
  for (int c = 1; c < classes; ++c) highest = own[c] > highest ? own[c] : highest;
  for (int c = 0; c < classes; ++c) own.set(c, binary_exp(own[c] - highest)), total += own[c];
  for (int c = 0; c < classes; ++c) own.set(c, own[c] / total * present);
  own.set(classes, own[classes] * present);
  own.set(classes + 1, present);
}
