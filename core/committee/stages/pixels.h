// The stages that visit each pixel of a cell: its own vote, and its results.

// The four cells whose centres surround a pixel.
struct Surroundings {
  const float* first;
  ptrdiff_t pitch, row_pitch;
  float weights[4];

  NEPHOS_INLINE Floats operator[](int plane) const {
    const float *above = first + plane * pitch, *below = above + row_pitch;
    return (load(above) * weights[0] + load(above + 1) * weights[1]) +
           (load(below) * weights[2] + load(below + 1) * weights[3]);
  }
};

NEPHOS_INLINE Surroundings surroundings(const Cells& cells, Place at, int pixel) {
  const int x = pixel % kCellSide, y = pixel / kCellSide;
  const auto share = [](int i) { return float((2 * i + 1 + kCellSide) % (2 * kCellSide)) / (2 * kCellSide); };
  const float right = share(x), below = share(y);
  return {cells.at(at.x - (2 * x < kCellSide), at.y - (2 * y < kCellSide)),
          cells.pitch(),
          cells.row_pitch(),
          {(1 - right) * (1 - below), right * (1 - below), (1 - right) * below, right * below}};
}

struct Voting {
  NetworkView network;  // of pixels; without classes if there is none
  Cells components, votes;
  Cells scratch;  // a plane for each class
  // These have a plane for each pixel of a cell. The last two have none where they are not needed.
  Cells decided, novelty, lost;

  NEPHOS_INLINE int component_count() const { return components.planes / kCellPixels; }
  NEPHOS_INLINE Column pixel(Place at, int number) const {
    return column(components, at).from(number * component_count());
  }
};

NEPHOS_INLINE Floats unless_decided(Floats probability, int c, Floats decided) {
  return decided < 0.F ? probability : decided == float(c) ? all(1) : Floats{};
}

// Leaves the committee's probabilities in the scratch planes.
NEPHOS_INLINE void vote(const Voting& voting, Place at, int pixel) {
  const int classes = voting.scratch.planes;
  const bool has_network = voting.network.classes > 0;
  const Column out = column(voting.scratch, at);
  const Surroundings votes = surroundings(voting.votes, at, pixel);
  const Evaluation found =
      has_network ? evaluate(voting.network, voting.pixel(at, pixel), out) : Evaluation{};
  const Floats decided = decided_class(voting.network, out, found.lead);
  column(voting.decided, at).set(pixel, decided);
  Floats total{};
  for (int c = 0; c < classes; ++c) {
    const Floats own = has_network ? binary_exp(voting.network.weight * binary_log(out[c])) : all(1);
    out.set(c, own * votes[c]), total += out[c];
  }
  const Floats unit = 1.F / at_least(total, 1e-30F);
  for (int c = 0; c < classes; ++c) out.set(c, unless_decided(out[c] * unit, c, decided));
  if (voting.novelty.planes == 0) return;
  const Floats novelty = votes[classes] / at_least(votes[classes + 1], 1e-9F);
  column(voting.novelty, at).set(pixel, higher(novelty, found.novelty));
}

NEPHOS_INLINE void sum_for_fits(Place at, Voting voting, Cells out) {
  const Column sums = column(out, at);
  sums.prefetch_next(out.planes);
  column(voting.decided, at).prefetch_next(kCellPixels);
  if (voting.novelty.planes > 0) column(voting.novelty, at).prefetch_next(kCellPixels);
  for (int plane = 0; plane < out.planes; ++plane) sums.set(plane, Floats{});
  for (int pixel = 0; pixel < kCellPixels; ++pixel) {
    const Guide guide = guide_of(voting.pixel(at, pixel), voting.component_count());
    voting.pixel(at, pixel).prefetch_next(voting.component_count());
    if (!any_positive(guide.terms[kGuides])) continue;
    vote(voting, at, pixel);
    add_to_fits(guide, column(voting.scratch, at), voting.scratch.planes, sums);
  }
}

struct Results {
  Classification out;
  Rect rect, piece;       // of the outputs, and the part that is written now
  const uint16_t* codes;  // the classes', then those of unknown and of no-data
  float sharpness;
  float min_confidence, max_novelty;  // of a pixel that is not unknown
};

template <class T, class Convert>
NEPHOS_INLINE void write_pixels(const Results& results, Place at, int pixel, Floats values, T* plane,
                                Convert convert) {
  const int x = at.x * kCellSide + pixel % kCellSide, y = at.y * kCellSide + pixel / kCellSide;
  const Rect piece = results.piece;
  if (y < piece.y || y >= piece.bottom()) return;
  float lanes[kLanes];
  store(values, lanes);
  const int end = lesser(kLanes, (piece.right() - x + kCellSide - 1) >> kCellLevel);
  const ptrdiff_t first = results.rect.index(x, y);
  for (int i = x < piece.x; i < end; ++i) plane[first + i * kCellSide] = convert(lanes[i]);
}

// Turns scores into the probabilities that are reported. All but `trust` of them is shared evenly.
NEPHOS_INLINE void calibrate(const Results& results, Column scores, int classes, Floats trust) {
  Floats total{}, highest{}, sharpened{};
  for (int c = 0; c < classes; ++c) {
    scores.set(c, at_least(scores[c], 0));
    total += scores[c], highest = higher(scores[c], highest);
  }
  const Floats floor = at_least(total, 1e-20F) * kProbabilityFloor, unit = 1.F / (highest + floor);
  for (int c = 0; c < classes; ++c) {
    scores.set(c, binary_exp(results.sharpness * binary_log((scores[c] + floor) * unit)));
    sharpened += scores[c];
  }
  const Floats gain = trust / sharpened, even = (1.F - trust) / float(classes);
  for (int c = 0; c < classes; ++c) scores.set(c, scores[c] * gain + even);
}

// Without planes in `fits`, nothing is smoothed.
NEPHOS_INLINE void write_results(Place at, Voting voting, Cells fits, Results results) {
  const int classes = voting.scratch.planes;
  const Column scores = column(voting.scratch, at);
  for (const Cells& own : {voting.decided, voting.novelty, voting.lost}) {
    if (own.planes > 0) column(own, at).prefetch_next(own.planes);
  }
  if (fits.planes > 0) column(fits, at.x, at.y + 1).prefetch_next(fits.planes);
  const auto as_it_is = [](float value) { return value; };
  for (int pixel = 0; pixel < kCellPixels; ++pixel) {
    const Guide guide = guide_of(voting.pixel(at, pixel), voting.component_count());
    voting.pixel(at, pixel).prefetch_next(lesser(kGuides, voting.component_count()));
    if (fits.planes == 0) vote(voting, at, pixel);
    const Surroundings fit = surroundings(fits.planes == 0 ? voting.votes : fits, at, pixel);
    const Floats decided = column(voting.decided, at)[pixel];
    Floats winner{}, highest = all(-INFINITY);
    for (int c = 0; c < classes; ++c) {
      Floats score = fits.planes == 0 ? scores[c] : fit[c * kFitPlanes + kGuides];
      for (int k = 0; k < lesser(kGuides, voting.component_count()) && fits.planes > 0; ++k)
        score += fit[c * kFitPlanes + k] * guide.terms[k];
      scores.set(c, score = unless_decided(score, c, decided));
      winner = score > highest ? all(float(c)) : winner;
      highest = higher(score, highest);
    }
    const Floats valid = guide.terms[kGuides];
    if (voting.novelty.planes > 0) {
      const Floats novelty = column(voting.novelty, at)[pixel];
      const Floats lost = voting.lost.planes > 0 ? column(voting.lost, at)[pixel] : Floats{};
      calibrate(results, scores, classes, at_least(1.F - lost, 0) / at_least(novelty * novelty, 1));
      Floats confidence{};
      for (int c = 0; c < classes; ++c) {
        confidence = winner == float(c) ? scores[c] : confidence;
        if (!results.out.probabilities) continue;
        write_pixels(results, at, pixel, valid > 0.F ? scores[c] : all(NAN),
                     results.out.probabilities + size_t(c) * results.rect.area(), as_it_is);
      }
      if (results.out.confidence)
        write_pixels(results, at, pixel, valid > 0.F ? confidence : all(NAN), results.out.confidence,
                     as_it_is);
      winner = confidence < results.min_confidence ? all(float(classes)) : winner;
      winner = novelty > results.max_novelty ? all(float(classes)) : winner;
    }
    write_pixels(results, at, pixel, valid > 0.F ? winner : all(float(classes + 1)), results.out.labels,
                 [codes = results.codes](float index) { return codes[int(index)]; });
  }
}

// Those of one network, for each sample of a grid. Its places are the samples, and a layer is a coordinate.
struct Coordinates {
  NetworkView network;
  int level;
  Cells components, cells;  // at level 0 only the first is read
  Grid grid;
  int right;  // of the samples that are written now
  float* out;
};

NEPHOS_INLINE void write_coordinates(Place at, Coordinates job) {
  const int count = job.components.planes / kCellPixels, y = job.grid.y + at.y * job.grid.step;
  for (int i = at.x; i < lesser(at.x + kLanes, job.right); ++i) {
    const int x = job.grid.x + i * job.grid.step;
    const float* pixel = job.components.at(x >> kCellLevel, y >> kCellLevel,
                                           (y % kCellSide * kCellSide + x % kCellSide) * count);
    float value = 0;
    for (int k = 0; job.level == 0 && k < count; ++k) {
      value += (pixel[k * job.components.pitch()] - job.network.centre[k]) *
               job.network.axes[at.layer * count + k];
    }
    if (job.level > 0) {
      value = job.cells.interpolated(x, y, at.layer, job.level) /
              job.cells.interpolated(x, y, job.network.dimensions, job.level);
    }
    job.out[at.layer * job.grid.size() + size_t(at.y) * job.grid.cols + i] = *pixel == *pixel ? value : NAN;
  }
}
