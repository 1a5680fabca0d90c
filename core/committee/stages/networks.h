// From features to each network's posteriors, and their product.

// The kernel is (1 + d² / 32)^−16 at d bandwidths: nearly a Gaussian, but cheaper, and with tails that still
// tell which class is nearest at hundreds of bandwidths. Its base is scaled by kKernelScale and cut at
// kLargestBase, so that the power uses nearly all of float32's range and stays within it.
constexpr float kKernelScale = 1.F / 128, kLargestBase = 64;
constexpr int kTogether = 4;  // patterns

struct ClassView {
  int first, end;  // of its groups of kTogether patterns
  float gain;      // from a squared distance to the kernel's base
  float decisive;
};

struct NetworkView {
  int features = 0, dimensions = 0, classes = 0;
  int axis_count = 0;  // with those for novelty, if that is wanted
  const float *centre = nullptr, *axes = nullptr;
  const ClassView* class_views = nullptr;
  const float* patterns = nullptr;  // [group][the coordinates, then the weight][pattern]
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

// Lowers `nearest` to the least squared distance.
NEPHOS_INLINE Floats density(const NetworkView& network, ClassView own, const Floats* query,
                             Floats& nearest) {
  const int dimensions = network.dimensions;
  Floats sum{};
  for (int group = own.first; group < own.end; ++group) {
    const float* patterns = network.patterns + group * (dimensions + 1) * kTogether;
    Floats squares[kTogether]{};
    for (int d = 0; d < dimensions; ++d) {
      for (int i = 0; i < kTogether; ++i) {
        const Floats gap = query[d] - patterns[d * kTogether + i];
        squares[i] += gap * gap;
      }
    }
    Floats terms{};
    for (int i = 0; i < kTogether; ++i) {
      Floats kernel = 1.F / at_most(squares[i] * own.gain + kKernelScale, kLargestBase);
      for (int squaring = 0; squaring < 4; ++squaring) kernel *= kernel;
      terms += kernel * patterns[dimensions * kTogether + i];
    }
    sum += terms;
    for (int i = 0; i < kTogether && network.inverse_familiar > 0; ++i) nearest = lower(squares[i], nearest);
  }
  return sum;
}

struct Evaluation {
  Floats novelty;  // over 1 on novel ground: from the distance to the nearest pattern, along all the axes
  Floats lead;     // the binary logarithm of the highest density over the next
};

// Writes each class's posterior with the floor added.
NEPHOS_INLINE Evaluation evaluate(const NetworkView& network, Column features, Column out) {
  Floats query[kMaxAxes], total{}, highest = all(1e-36F), next = highest, distance = all(INFINITY);
  for (int d = 0; d < network.dimensions; ++d) query[d] = project(network, d, features);
  for (int c = 0; c < network.classes; ++c) {
    const Floats own = density(network, network.class_views[c], query, distance);
    out.set(c, own), total += own;
    next = higher(next, lower(own, highest)), highest = higher(own, highest);
  }
  const Floats unit = 1.F / total, floor = total * kPosteriorFloor,
               lead = binary_log(highest) - binary_log(next);
  for (int c = 0; c < network.classes; ++c) out.set(c, (out[c] + floor) * unit);
  if (network.inverse_familiar == 0) return {Floats{}, lead};
  for (int axis = network.dimensions; axis < network.axis_count; ++axis) {
    const Floats rest = project(network, axis, features);
    distance += rest * rest;
  }
  return {at_most(distance * network.inverse_familiar, 1e12F), lead};
}

// The class that a pixel has whatever surrounds it, or −1.
NEPHOS_INLINE Floats decided_class(const NetworkView& network, Column posteriors, Floats lead) {
  Floats decided = all(-1);
  for (int c = 0; c < network.classes; ++c)
    decided =
        (posteriors[c] > 0.5F ? lead : Floats{}) > network.class_views[c].decisive ? all(float(c)) : decided;
  return decided;
}

// The posteriors, the novelty, and 1. All are 0 in a cell without a valid pixel, which so takes no part in
// interpolation.
NEPHOS_INLINE void find_posteriors(Place at, NetworkView network, Cells features, Cells moments, Cells out) {
  const Column to = column(out, at);
  const Floats present = at_most(column(moments, at)[Moments::kPixels], 1);
  to.set(network.classes, evaluate(network, column(features, at), to).novelty);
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
  Floats novelty = resampled(posteriors, at, classes, shift) * unit;
  // One of the finest cells is novel only as far as all around it are, or every sharp border would be.
  for (int i = 0; i < 9 && shift == 0; ++i) {
    const Column other = column(posteriors, at.x + i % 3 - 1, at.y + i / 3 - 1);
    novelty = other[classes + 1] > 0.F ? lower(other[classes], novelty) : novelty;
  }
  to.set(classes, higher(novelty, to[classes]));
}

NEPHOS_INLINE void find_shares(Place at, Cells moments, Cells votes) {
  const int classes = votes.planes - 2;
  const Column own = column(votes, at);
  const Floats present = at_most(column(moments, at)[Moments::kPixels], 1);
  Floats highest = own[0], total{};
  for (int c = 1; c < classes; ++c) highest = higher(own[c], highest);
  for (int c = 0; c < classes; ++c) own.set(c, binary_exp(own[c] - highest)), total += own[c];
  for (int c = 0; c < classes; ++c) own.set(c, own[c] / total * present);
  own.set(classes, own[classes] * present);
  own.set(classes + 1, present);
}
