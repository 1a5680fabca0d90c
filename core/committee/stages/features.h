// From components to the sums of cells and windows, and from those to features.

// A layer is a component.
NEPHOS_INLINE void sum_values(Place at, Moments moments, Cells components, Cells out) {
  const Column pixels = column(components, at), sums = column(out, at);
  Floats count{}, sum{}, squares{}, cubes{};
  for (int pixel = 0; pixel < kCellPixels; ++pixel) {
    const Floats read = pixels[pixel * moments.components + at.layer], value = or_zero(read);
    count += one_if_number(read), sum += value, squares += value * value, cubes += value * value * value;
  }
  sums.set(Moments::sum(at.layer), sum);
  if (at.layer < kLeadingComponents) sums.set(moments.squares(at.layer), squares);
  if (at.layer == 0) sums.set(Moments::kPixels, count), sums.set(moments.cubes(), cubes);
}

// The first component, at a pixel that is counted from the cell's first.
NEPHOS_INLINE Floats brightness(const Cells& components, Place at, int x, int y) {
  const int pixel = (y & (kCellSide - 1)) * kCellSide + (x & (kCellSide - 1));
  return load(components.at(at.x + (x >> kCellLevel), at.y + (y >> kCellLevel),
                            pixel * (components.planes / kCellPixels)));
}

// A pair starts half of its distance before the pixel that it counts for.
constexpr int kPairReach = 1 << (kDistances - 2), kPairSide = kCellSide + 2 * kPairReach;

template <int kDistance>
NEPHOS_INLINE void sum_pairs(const Floats (&around)[kPairSide][kPairSide], Column out) {
  constexpr int kBefore = kDistance / 2, kAfter = kDistance - kBefore;
  Floats pairs{}, sums[kDirections]{};
  for (int y = kPairReach; y < kPairReach + kCellSide; ++y) {
    for (int x = kPairReach; x < kPairReach + kCellSide; ++x) {
      Floats differences[kDirections], total{};
      for (int d = 0; d < kDirections; ++d) {
        total += differences[d] = absolute(around[y - kBefore * down(d)][x - kBefore * across(d)] -
                                           around[y + kAfter * down(d)][x + kAfter * across(d)]);
      }
      pairs += one_if_number(total);
      for (int d = 0; d < kDirections; ++d) sums[d] += total == total ? differences[d] : Floats{};
    }
  }
  out.set(0, pairs);
  for (int d = 0; d < kDirections; ++d) out.set(1 + d, sums[d]);
}

NEPHOS_INLINE void sum_differences(Place at, Moments moments, Cells components, Cells out) {
  Floats around[kPairSide][kPairSide];
  for (int y = 0; y < kPairSide; ++y) {
    for (int x = 0; x < kPairSide; ++x)
      around[y][x] = brightness(components, at, x - kPairReach, y - kPairReach);
  }
  const Column sums = column(out, at);
  sum_pairs<1>(around, sums.from(moments.pairs(0)));
  sum_pairs<2>(around, sums.from(moments.pairs(1)));
  sum_pairs<4>(around, sums.from(moments.pairs(2)));
}

// `sums` starts at a count of pairs. NaN if that is 0.
NEPHOS_INLINE Floats mean_difference(Column sums) {
  return (sums[1] + sums[2] + sums[3] + sums[4]) / (sums[0] * float(kDirections));
}

NEPHOS_INLINE void sum_contrasts(Place at, Moments moments, int level, Cells cells) {
  const Column own = column(cells, at);
  const Floats mean = own[Moments::sum(0)] / own[Moments::kPixels],
               roughness = mean_difference(own.from(moments.pairs(0)));
  Floats contrast{}, patchiness{};
  for (int d = 0; d < kDirections; ++d) {
    const Column other = column(cells, at.x + across(d), at.y + down(d));
    contrast += absolute(other[Moments::sum(0)] / other[Moments::kPixels] - mean);
    patchiness += absolute(mean_difference(other.from(moments.pairs(0))) - roughness);
  }
  const Column to = own.from(moments.cell_pairs(level));
  to.set(0, one_if_number(patchiness));
  to.set(1, patchiness == patchiness ? contrast / float(kDirections) : Floats{});
  to.set(2, or_zero(patchiness / float(kDirections)));
}

// In these three, a layer is a plane.
NEPHOS_INLINE void sum_quarters(Place at, Cells finer, Cells out) {
  const float *above = finer.at(2 * at.x, 2 * at.y, at.layer), *below = above + finer.row_pitch();
  column(out, at).set(at.layer, from_lanes([=](int i) {
                        return (above[2 * i] + below[2 * i]) + (above[2 * i + 1] + below[2 * i + 1]);
                      }));
}

NEPHOS_INLINE void sum_across(Place at, int radius, Cells from, Cells out) {
  const float* centre = from.at(at.x, at.y, at.layer);
  Floats sum{};
  for (int i = -radius; i <= radius; ++i) sum += load(centre + i);
  column(out, at).set(at.layer, sum);
}

NEPHOS_INLINE void sum_down(Place at, int radius, Cells from, Cells out) {
  const float* centre = from.at(at.x, at.y, at.layer);
  Floats sum{};
  for (int i = -radius; i <= radius; ++i) sum += load(centre + i * from.row_pitch());
  column(out, at).set(at.layer, sum);
}

struct Statistics {
  const CellStatistic* list;
  int count;
  Moments moments;
  float floors[kLeadingComponents];  // of each component's texture
};

NEPHOS_INLINE Floats floored_log(Floats x, float floor) { return x == x ? binary_log(x + floor) : x; }

// NaN where the window lacks the pixels or the pairs.
NEPHOS_INLINE Floats statistic_of(Column sums, const Statistics& statistics, CellStatistic statistic) {
  const Moments moments = statistics.moments;
  const int index = statistic.index;
  const float floor = statistics.floors[0];
  switch (statistic.kind) {
    case CellStatistic::kMean: return sums[Moments::sum(index)] / sums[Moments::kPixels];
    case CellStatistic::kDeviation: {
      const Floats mean = sums[Moments::sum(index)] / sums[Moments::kPixels];
      const Floats variance = sums[moments.squares(index)] / sums[Moments::kPixels] - mean * mean;
      const float own_floor = index == 0 ? floor : index == 1 ? statistics.floors[1] : statistics.floors[2];
      return 0.5F * floored_log(variance < 0.F ? Floats{} : variance, 4 * own_floor * own_floor);
    }
    case CellStatistic::kCube: return sums[moments.cubes()] / sums[Moments::kPixels];
    case CellStatistic::kDifference: {
      const Column pairs = sums.from(moments.pairs(index / kDirections));
      return floored_log(pairs[1 + index % kDirections] / pairs[0], floor);
    }
    case CellStatistic::kRoughness:
      return floored_log(mean_difference(sums.from(moments.pairs(index))), floor);
    case CellStatistic::kAnisotropy: {
      const Column pairs = sums.from(moments.pairs(index));
      Floats logs[kDirections];
      for (int d = 0; d < kDirections; ++d) logs[d] = floored_log(pairs[1 + d] / pairs[0], floor);
      const Floats straight = logs[0] - logs[2], diagonal = logs[1] - logs[3];
      return square_root(straight * straight + diagonal * diagonal);
    }
    default: {
      const Column pairs = sums.from(moments.cell_pairs(index));
      return floored_log(pairs[statistic.kind == CellStatistic::kContrast ? 1 : 2] / pairs[0], floor);
    }
  }
}

// A layer is a statistic.
NEPHOS_INLINE void find_features(Place at, Statistics statistics, int window, Cells sums, Cells out) {
  column(out, at).set(window * statistics.count + at.layer,
                      statistic_of(column(sums, at), statistics, statistics.list[at.layer]));
}
