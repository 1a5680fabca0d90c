#include "core/committee/voting.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace nephos {
namespace {

std::vector<double> normalised(std::vector<double> values) {
  const double total = std::accumulate(values.begin(), values.end(), 0.0);
  for (double& value : values) value /= total;
  return values;
}

std::vector<Table> posteriors_at_coordinates(const Committee& committee, std::span<const float> rows) {
  const size_t width = committee.coordinates();
  std::vector<Table> posteriors;
  size_t first = 0;
  for (Member member : committee.members) {
    const int count = member.dimensions;
    Table coordinates(int(rows.size() / width), count);
    member.familiar.reset();
    member.centre.assign(count, 0);
    member.axes.assign(size_t(count) * count, 0);
    for (int d = 0; d < count; ++d, ++first) {
      member.axes[d * count + d] = 1;
      for (int row = 0; row < coordinates.rows(); ++row) coordinates(row, d) = rows[row * width + first];
    }
    posteriors.push_back(cpu::posteriors_of(member, coordinates));
  }
  return posteriors;
}

}  // namespace

std::vector<double> vote(const Committee& committee, std::span<const Table> posteriors, int row) {
  std::vector<double> product(committee.priors.begin(), committee.priors.end());
  const Member& first = committee.members.front();
  for (int c = 0; first.weight > 0 && c < int(first.classes.size()); ++c) {
    if (posteriors[0](row, c) <= 0.5F ||
        posteriors[0](row, int(product.size()) + 1) <= first.classes[c].decisive)
      continue;
    std::ranges::fill(product, 0), product[c] = 1;
    return product;
  }
  for (size_t m = 0; m < posteriors.size(); ++m) {
    for (int c = 0; c < int(product.size()); ++c)
      product[c] *= std::pow(posteriors[m](row, c), committee.members[m].weight);
  }
  return normalised(product);
}

std::vector<double> sharpened(std::vector<double> probabilities, double sharpness) {
  for (double& p : probabilities) p = std::pow(p + kProbabilityFloor, sharpness);
  return normalised(probabilities);
}

void classify_coordinates(const Model& model, std::span<const float> rows, const Classification& out) {
  const Committee& committee = *model.committee();
  const std::vector<Table> posteriors = posteriors_at_coordinates(committee, rows);
  const size_t width = committee.coordinates(), count = rows.size() / width;
  for (size_t i = 0; i < count; ++i) {
    const bool valid =
        std::ranges::none_of(rows.subspan(i * width, width), [](float value) { return std::isnan(value); });
    const std::vector<double> votes = vote(committee, posteriors, int(i)),
                              shares = sharpened(votes, committee.sharpness);
    const size_t winner = std::ranges::max_element(votes) - votes.begin();
    out.labels[i] = valid ? model.classes[winner].code : model.nodata_code();
    if (out.confidence) out.confidence[i] = valid ? float(shares[winner]) : NAN;
    for (size_t c = 0; out.probabilities && c < shares.size(); ++c)
      out.probabilities[c * count + i] = valid ? float(shares[c]) : NAN;
  }
}

}  // namespace nephos
