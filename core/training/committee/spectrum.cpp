#include "core/training/committee/spectrum.h"

#include <algorithm>
#include <cmath>

#include <Eigen/Eigenvalues>

#include "core/text.h"

namespace nephos {
namespace {

double quantile(const std::vector<double>& sorted, double share) {
  return sorted[size_t(share * double(sorted.size() - 1))];
}

double logarithm(const BandScaling& scaling, double value) {
  return scaling.least ? std::log2(greater(value, *scaling.least)) : value;
}

double compressed(const BandScaling& scaling, double value) {
  const double x = (logarithm(scaling, value) - scaling.centre) / scaling.spread;
  return std::copysign(std::log2(1 + lesser(std::abs(x), 1e9)), x);
}

// `values` are valid, and ascend.
BandScaling fit_band(int band, std::vector<double> values) {
  BandScaling scaling{band, {}};
  if (values.empty()) return scaling;
  // Powers, as of radar, span decades and have a long upper tail. They differ by ratios.
  const double low = quantile(values, 0.02), middle = quantile(values, 0.5), high = quantile(values, 0.98);
  if (low > 1e-25 && high < 1e25 && high > 40 * low && high - middle > 3 * (middle - low))
    scaling.least = low / 100;
  const auto at = [&](double share) { return logarithm(scaling, quantile(values, share)); };
  scaling.centre = at(0.5);
  // The middle half stays nearly linear. Where it is flat, the rare values are the signal.
  for (const double spread : {at(1) - at(0), at(0.98) - at(0.02), 3 * (at(0.75) - at(0.25))}) {
    if (spread > 0) scaling.spread = spread;
  }
  if (std::abs(scaling.centre) > 1e38 || scaling.spread > 1e38 || scaling.spread < 1e-38)
    fail("The values of band ", band, " are too large or too small for float32: scale them");
  for (double& value : values) value = compressed(scaling, value);
  const auto scaled = Eigen::ArrayXd::Map(values.data(), std::ssize(values));
  scaling.mean = float(scaled.mean());
  const auto deviation = float(std::sqrt((scaled - scaled.mean()).square().mean()));
  scaling.deviation = deviation > 1e-6F ? deviation : 1;
  return scaling;
}

// A band that is constant, or repeats another, adds only rounding.
constexpr double kLeastVariance = 1e-6;

// A column for each of the complete pixels if there are enough. Otherwise a missing band counts as its mean.
Eigen::MatrixXd scaled_pixels(const Spectrum& spectrum, const Pixels& pixels) {
  const auto is_complete = [](const PixelSampler::Pixel& pixel) {
    return std::ranges::none_of(pixel.values, [](double value) { return std::isnan(value); });
  };
  const bool only_complete = 4 * std::ranges::count_if(pixels, is_complete) >= std::ssize(pixels);
  const auto bands = std::ssize(spectrum.bands);
  Eigen::MatrixXd scaled(bands, pixels.size());
  Eigen::Index count = 0;
  for (const PixelSampler::Pixel& pixel : pixels) {
    if (only_complete && !is_complete(pixel)) continue;
    for (Eigen::Index b = 0; b < bands; ++b) {
      const BandScaling& band = spectrum.bands[b];
      scaled(b, count) =
          std::isnan(pixel.values[b]) ? 0 : (compressed(band, pixel.values[b]) - band.mean) / band.deviation;
    }
    ++count;
  }
  return scaled.leftCols(count);
}

Eigen::MatrixXd covariance(const Eigen::MatrixXd& scaled) {
  Eigen::MatrixXd lower = Eigen::MatrixXd::Zero(scaled.rows(), scaled.rows());
  lower.selfadjointView<Eigen::Lower>().rankUpdate(scaled, 1 / double(scaled.cols()));
  return lower;
}

Spectrum spectrum_of(const std::vector<int>& bands, const Pixels& pixels) {
  Spectrum spectrum;
  for (size_t b = 0; b < bands.size(); ++b) {
    std::vector<double> values;
    for (const PixelSampler::Pixel& pixel : pixels) {
      if (!std::isnan(pixel.values[b])) values.push_back(pixel.values[b]);
    }
    std::ranges::sort(values);
    spectrum.bands.push_back(fit_band(bands[b], std::move(values)));
  }
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solved(covariance(scaled_pixels(spectrum, pixels)));
  for (auto k = std::ssize(bands) - 1; k >= 0 && spectrum.components.size() < kMaxComponents; --k) {
    const double variance = solved.eigenvalues()[k];
    if (variance < kLeastVariance && !spectrum.components.empty()) break;
    const Eigen::VectorXd axis = solved.eigenvectors().col(k);
    const Eigen::VectorXf weights = (axis.sum() < 0 ? -axis : axis).cast<float>();
    spectrum.components.push_back(
        {{weights.begin(), weights.end()}, variance < kLeastVariance ? 1 : float(std::sqrt(variance))});
  }
  return spectrum;
}

// The squared length of what the components leave of each pixel, ascending.
std::vector<double> residuals(const Spectrum& spectrum, const Pixels& pixels) {
  const Eigen::MatrixXd scaled = scaled_pixels(spectrum, pixels);
  Eigen::RowVectorXd left = scaled.colwise().squaredNorm();
  for (const auto& [weights, deviation] : spectrum.components)
    left -= (Eigen::RowVectorXf::Map(weights.data(), scaled.rows()).cast<double>() * scaled).cwiseAbs2();
  std::vector<double> sorted(left.begin(), left.end());
  std::ranges::sort(sorted);
  return sorted;
}

bool hides_a_class(const Spectrum& spectrum, const Pixels& ground, const std::vector<Pixels>& of_classes) {
  const auto is_constant = [&](size_t b) {
    return std::ranges::none_of(ground, [&](const auto& pixel) {
      return std::abs(logarithm(spectrum.bands[b], pixel.values[b]) - spectrum.bands[b].centre) > 0;
    });
  };
  // A constant band has no scale of its own to measure a residual by.
  for (size_t b = 0; b < spectrum.bands.size(); ++b) {
    for (size_t c = 0; c < of_classes.size() && is_constant(b); ++c) {
      const auto differs = [&](const auto& pixel) {
        return std::abs(pixel.values[b] - spectrum.bands[b].centre) > 0;
      };
      if (std::ranges::any_of(of_classes[c], differs)) return true;
    }
  }
  if (spectrum.components.size() == spectrum.bands.size()) return false;
  const double usual = quantile(residuals(spectrum, ground), 0.99) + 100 * kLeastVariance;
  return std::ranges::any_of(of_classes, [&](const Pixels& pixels) {
    return !pixels.empty() && quantile(residuals(spectrum, pixels), 0.5) > usual;
  });
}

}  // namespace

Spectrum fit_spectrum(const std::vector<int>& bands, Pixels ground, const std::vector<Pixels>& of_classes) {
  if (bands.size() > kMaxCommitteeBands)
    fail("Training reads at most ", kMaxCommitteeBands, " bands, not ", bands.size(), ": choose with -bands");
  Spectrum spectrum = spectrum_of(bands, ground);
  if (!hides_a_class(spectrum, ground, of_classes)) return spectrum;
  for (const Pixels& pixels : of_classes) ground.insert(ground.end(), pixels.begin(), pixels.end());
  return spectrum_of(bands, ground);
}

int major_components(const Spectrum& spectrum) {
  const float first = spectrum.components.front().deviation;
  return int(std::ranges::count_if(spectrum.components,
                                   [=](const Component& each) { return 5 * each.deviation >= first; }));
}

}  // namespace nephos
