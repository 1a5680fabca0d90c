// The guided filter of He, Sun and Tang (2010), which Kang, Li and Benediktsson (2014) use on class
// probabilities. In each window of cells, a class's probability is fitted as a linear function of the leading
// components. A pixel takes the mean of the fits around it, so borders stay where the image has an edge.

constexpr int kGuides = kLeadingComponents;
constexpr int kFitPlanes = kGuides + 1;  // of a class: one for each guide, then the constant
// After the classes' sums come the guides' own, laid out alike, and then those of their products.
constexpr int kGuidePlanes = kFitPlanes + kGuides * (kGuides + 1) / 2;

// Guides that an image lacks are 0, and so is all of an invalid pixel.
struct Guide {
  Floats terms[kFitPlanes];
};

NEPHOS_INLINE Guide guide_of(Column pixel, int components) {
  Guide guide;
  for (int k = 0; k < kGuides; ++k) guide.terms[k] = k < components ? or_zero(pixel[k]) : Floats{};
  guide.terms[kGuides] = one_if_number(pixel[0]);
  return guide;
}

NEPHOS_INLINE void add_to_fits(const Guide& guide, Column probabilities, int classes, Column sums) {
  for (int c = 0; c < classes; ++c) {
    const Floats probability = probabilities[c];
    for (int k = 0; k < kFitPlanes; ++k) sums.add(c * kFitPlanes + k, probability * guide.terms[k]);
  }
  int plane = classes * kFitPlanes;
  for (const Floats term : guide.terms) sums.add(plane++, term);
  for (int j = 0; j < kGuides; ++j) {
    for (int k = j; k < kGuides; ++k) sums.add(plane++, guide.terms[j] * guide.terms[k]);
  }
}

// From the windows' sums. A cell without a valid pixel has no fit.
NEPHOS_INLINE void solve_fits(Place at, float edge, Cells windows, Cells votes, Cells out) {
  const int classes = out.planes / kFitPlanes;
  const Column sums = column(windows, at), guides = sums.from(classes * kFitPlanes), fits = column(out, at);
  const Floats unit = column(votes, at)[classes + 1] / at_least(guides[kGuides], 1);
  Floats mean[kGuides], covariance[kGuides][kGuides], inverse[kGuides][kGuides];
  for (int k = 0; k < kGuides; ++k) mean[k] = guides[k] * unit;
  for (int j = 0, plane = kFitPlanes; j < kGuides; ++j) {
    for (int k = j; k < kGuides; ++k) {
      covariance[j][k] = covariance[k][j] =
          guides[plane++] * unit - mean[j] * mean[k] + (j == k ? edge : 0.F);
    }
  }
  for (int j = 0; j < kGuides; ++j) {  // by cofactors
    for (int k = 0; k < kGuides; ++k) {
      inverse[j][k] = covariance[(j + 1) % 3][(k + 1) % 3] * covariance[(j + 2) % 3][(k + 2) % 3] -
                      covariance[(j + 1) % 3][(k + 2) % 3] * covariance[(j + 2) % 3][(k + 1) % 3];
    }
  }
  Floats determinant{};
  for (int k = 0; k < kGuides; ++k) determinant += covariance[0][k] * inverse[0][k];
  // Only rounding, among extreme values, can bring it so low. The fit is then a constant.
  const Floats scale = determinant > edge * edge * edge / 2 ? 1.F / determinant : Floats{};
  for (int c = 0; c < classes; ++c) {
    const Floats probability = sums[c * kFitPlanes + kGuides] * unit;
    Floats together[kGuides], constant = probability;
    for (int k = 0; k < kGuides; ++k) together[k] = sums[c * kFitPlanes + k] * unit - probability * mean[k];
    for (int j = 0; j < kGuides; ++j) {
      Floats slope{};
      for (int k = 0; k < kGuides; ++k) slope += inverse[j][k] * together[k];
      fits.set(c * kFitPlanes + j, slope * scale);
      constant -= slope * scale * mean[j];
    }
    fits.set(c * kFitPlanes + kGuides, constant);
  }
}
