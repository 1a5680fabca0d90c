#include "core/texture/statistics.h"

#include <array>

namespace nephos {

std::span<const Statistic> statistics() {
  using enum Formula;
  // The symbols are explained in statistics_reference().
  static constexpr auto kTable = std::to_array<Statistic>({
      {"stats.mean", kMean, "E[v]", "0 to L−1", "v", ""},
      {"stats.stddev", kLevelStddev, "√μ₂(v)", "0 to (L−1)/2", "0", ""},
      {"stats.skewness", kSkewness, "μ₃(v) / μ₂(v)^1.5", "any", "0", ""},
      {"stats.kurtosis", kKurtosis, "μ₄(v) / μ₂(v)² − 3", "−2 and up", "0", ""},
      {"stats.energy", kTotalEnergy, "Q(v)", "1/L to 1", "1", ""},
      {"stats.entropy", kTotalEntropy, "H(v)", "0 to log₂L", "0", ""},

      {"glcm.energy", kCellEnergy, "Q(i, j)", "1/L² to 1", "1", "simple 1, Energy"},
      {"glcm.entropy", kCellEntropy, "H(i, j)", "0 to 2 log₂L", "0", "simple 2, Entropy"},
      {"glcm.maxprob", kMaxProbability, "max p(i, j)", "1/L² to 1", "1", ""},
      {"glcm.contrast", kContrast, "E[g²]", "0 to (L−1)²", "0", "simple 5, Inertia"},
      {"glcm.dissimilarity", kGapMean, "E[g]", "0 to L−1", "0", "advanced 3, Dissimilarity †"},
      {"glcm.homogeneity", kHomogeneity, "E[1 / (1 + g²)]", "0 to 1", "1",
       "simple 4, Inverse Difference Moment"},
      {"glcm.mean", kMean, "E[i]", "0 to L−1", "v", "advanced 1, Mean"},
      {"glcm.variance", kVariance, "μ₂(i)", "0 to (L−1)²/4", "0", "advanced 2, Variance"},
      {"glcm.correlation", kCorrelation, "cov(i, j) / μ₂(i)", "−1 to 1", "1",
       "simple 3, Correlation †; simple 8, Haralick Correlation †"},
      {"glcm.autocorrelation", kAutocorrelation, "E[i j]", "0 to (L−1)²", "v²", ""},
      {"glcm.shade", kTotalShade, "μ₃(s)", "any", "0", "simple 6, Cluster Shade"},
      {"glcm.prominence", kTotalProminence, "μ₄(s)", "0 and up", "0", "simple 7, Cluster Prominence"},
      {"glcm.sumaverage", kTotalMean, "E[s]", "0 to 2(L−1)", "2v", "advanced 4, Sum Average †"},
      {"glcm.sumvariance", kTotalVariance, "μ₂(s)", "0 to (L−1)²", "0", "advanced 5, Sum Variance †"},
      {"glcm.sumentropy", kTotalEntropy, "H(s)", "0 to log₂(2L−1)", "0", "advanced 6, Sum Entropy †"},
      {"glcm.diffvariance", kGapVariance, "μ₂(g)", "0 to (L−1)²/4", "0",
       "advanced 8, Difference of Variances †"},
      {"glcm.diffentropy", kGapEntropy, "H(g)", "0 to log₂L", "0", "advanced 7, Difference of Entropies †"},
      {"glcm.imc1", kImc1, "(H(i, j) − 2 H(i)) / H(i)", "−1 to 0", "0", "advanced 9, IC1 †"},
      {"glcm.imc2", kImc2, "√(1 − 4^(H(i, j) − 2 H(i)))", "0 to 1", "0", "advanced 10, IC2 †"},

      {"gldv.mean", kGapMean, "E[g]", "0 to L−1", "0", ""},
      {"gldv.stddev", kGapStddev, "√μ₂(g)", "0 to (L−1)/2", "0", ""},
      {"gldv.contrast", kContrast, "E[g²]", "0 to (L−1)²", "0", ""},
      {"gldv.homogeneity", kHomogeneity, "E[1 / (1 + g²)]", "0 to 1", "1", ""},
      {"gldv.energy", kGapEnergy, "Q(g)", "1/L to 1", "1", ""},
      {"gldv.entropy", kGapEntropy, "H(g)", "0 to log₂L", "0", ""},
      {"gldv.shade", kGapShade, "μ₃(g)", "any", "0", ""},
      {"gldv.prominence", kGapProminence, "μ₄(g)", "0 and up", "0", ""},

      {"sadh.mean", kMean, "E[s] / 2", "0 to L−1", "v", ""},
      {"sadh.variance", kVariance, "(μ₂(s) + E[d²]) / 4", "0 to (L−1)²/4", "0", ""},
      {"sadh.correlation", kCorrelation, "(μ₂(s) − E[d²]) / (μ₂(s) + E[d²])", "−1 to 1", "1", ""},
      {"sadh.contrast", kContrast, "E[d²]", "0 to (L−1)²", "0", ""},
      {"sadh.homogeneity", kHomogeneity, "E[1 / (1 + d²)]", "0 to 1", "1", ""},
      {"sadh.shade", kTotalShade, "μ₃(s)", "any", "0", ""},
      {"sadh.prominence", kTotalProminence, "μ₄(s)", "0 and up", "0", ""},
      {"sadh.energy", kSadhEnergy, "Q(s) Q(d)", "0 to 1", "1", ""},
      {"sadh.entropy", kSadhEntropy, "H(s) + H(d)", "0 to 2 log₂(2L−1)", "0", ""},

      {"glrl.sre", kShortRuns, "E[1 / l²]", "0 to 1", "", "higher 1, Short Run Emphasis †"},
      {"glrl.lre", kLongRuns, "E[l²]", "1 and up", "", "higher 2, Long Run Emphasis †"},
      {"glrl.glnu", kLevelNonUniformity, "R Q(k)", "1 to R", "R", "higher 3, Grey-Level Nonuniformity"},
      {"glrl.rlnu", kLengthNonUniformity, "R Q(l)", "1 to R", "", "higher 4, Run Length Nonuniformity †"},
      {"glrl.rp", kRunPercentage, "1 / E[l]", "0 to 1", "", ""},
      {"glrl.lgre", kLowRuns, "E[1 / k²]", "1/L² to 1", "1/k²", "higher 5, Low Grey-Level Run Emphasis"},
      {"glrl.hgre", kHighRuns, "E[k²]", "1 to L²", "k²", "higher 6, High Grey-Level Run Emphasis"},
      {"glrl.srlge", kShortLowRuns, "E[1 / (k² l²)]", "0 to 1", "", "higher 7 †"},
      {"glrl.srhge", kShortHighRuns, "E[k² / l²]", "0 to L²", "", "higher 8 †"},
      {"glrl.lrlge", kLongLowRuns, "E[l² / k²]", "0 and up", "", "higher 9 †"},
      {"glrl.lrhge", kLongHighRuns, "E[k² l²]", "1 and up", "", "higher 10 †"},
  });
  return kTable;
}

}  // namespace nephos
