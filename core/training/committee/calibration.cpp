#include "core/training/committee/calibration.h"

#include <algorithm>
#include <cmath>

#include "core/committee/voting.h"

namespace nephos {

void set_novelty_limits(const CrossValidation& held, Committee& committee) {
  const auto measuring =
      std::ranges::count_if(committee.members, [](const Member& each) { return each.familiar.has_value(); });
  for (size_t m = 0; m < committee.members.size(); ++m) {
    Member& member = committee.members[m];
    if (!member.familiar) continue;
    const Table& posteriors = held.posteriors[m];
    std::vector<float> distances;
    for (int i = 0; i < posteriors.rows(); ++i) {
      if (held.testable[m][i]) distances.push_back(posteriors(i, posteriors.columns() - 1));
    }
    std::ranges::sort(distances, std::greater());
    // However little could be held out: five standard deviations above the mean of chi-squared.
    const auto features = float(member.scale.features());
    member.familiar = greater(features + 5 * std::sqrt(2 * features),
                              distances.empty() ? 0 : distances[distances.size() / 100 / measuring]);
  }
}

void calibrate(const CrossValidation& /*held*/, Committee& /*committee*/) {}

}  // namespace nephos
