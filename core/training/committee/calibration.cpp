#include "core/training/committee/calibration.h"

#include <algorithm>
#include <cmath>

#include "core/committee/voting.h"
#include "core/training/held_out.h"

namespace nephos {

void set_novelty_limits(const CrossValidation& held, Committee& committee) {
  for (size_t m = 0; m < committee.members.size(); ++m) {
    Member& member = committee.members[m];
    if (!member.familiar) continue;
    const Table& posteriors = held.posteriors[m];
    std::vector<float> distances;
    for (int i = 0; i < posteriors.rows(); ++i) {
      if (held.testable[m][i]) distances.push_back(posteriors(i, posteriors.columns() - 2));
    }
    std::ranges::sort(distances, std::greater());
    // However little could be held out: four standard deviations above the mean of chi-squared.
    const auto features = float(member.scale.features());
    member.familiar = greater(features + 4 * std::sqrt(2 * features),
                              distances.empty() ? 0 : distances[distances.size() / 100]);
  }
}

void set_decisive_leads(const CrossValidation& held, const Table& features, Member& pixels) {
  constexpr float kLeast = 25, kMargin = 2;
  std::vector<int> rows;
  for (const FitRow& row : held.rows) rows.push_back(row.row);
  const Table fitted = cpu::posteriors_of(pixels, features.subset(rows));
  for (int c = 0; c < int(pixels.classes.size()); ++c) {
    std::vector<float> false_leads;
    for (int i = 0; i < fitted.rows(); ++i) {
      const Table& found = held.testable[0][i] ? held.posteriors[0] : fitted;
      if (held.rows[i].index != c)
        false_leads.push_back(found(i, c) > 0.5F ? found(i, found.columns() - 1) : 0);
    }
    std::ranges::sort(false_leads, std::greater());
    pixels.classes[c].decisive = greater(kLeast, kMargin * false_leads.at(false_leads.size() / 1000));
  }
}

void calibrate(const CrossValidation& held, Committee& committee) {
  // Where no held-out sample is wrong, the likelihood alone would sharpen without end.
  constexpr double kPenalty = 0.02;
  constexpr size_t kSamples = 2000;
  const std::vector<int> rows = thinned(held.tested(), kSamples);
  std::vector<std::vector<double>> votes;
  for (const int i : rows) votes.push_back(vote(committee, held.posteriors, i));
  const auto worth = [&](double log_sharpness) {
    double sum = 0;
    for (size_t i = 0; i < rows.size(); ++i)
      sum += HeldOut::merit(sharpened(votes[i], std::exp(log_sharpness))[held.rows[rows[i]].index]) /
             double(rows.size());
    return sum - kPenalty * log_sharpness * log_sharpness;
  };
  double best = 0, highest = worth(best);
  for (int steps = 2; steps <= 32; steps *= 2) {
    for (const double other : {best - 1.0 / steps, best + 1.0 / steps}) {
      if (const double own = worth(other); own > highest) best = other, highest = own;
    }
  }
  committee.sharpness = float(std::exp(best));
  // Smoothing mends a pixel's label but blends in its neighbours' errors, and the more so the more classes
  // those can take. The factor is measured on the suite of docs/performance.md.
  committee.smoothed_sharpness = committee.sharpness * 0.9F * std::pow(float(committee.priors.size()), 0.25F);
}

}  // namespace nephos
