#include "core/pnn/shares.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace nephos {

Model ClassShare::part_of(const Model& whole) const {
  Model part = whole;
  part.classes.clear(), part.pnn().classes.clear();
  for (const int index : classes) {
    part.classes.emplace_back(whole.classes[index]).code = index + 1;
    part.pnn().classes.push_back(whole.pnn().classes[index]);
  }
  return part;
}

// The largest class first, to the lightest share (Graham, 1969).
std::vector<ClassShare> share_classes(const Model& model, int count) {
  const auto patterns = [&](int index) { return model.pnn().pattern_count(index); };
  const auto heaviest = [&](const std::vector<int>& classes) {
    double weight = 0;
    for (const int index : classes)
      weight = greater(weight, model.pnn().classes[index].prior / patterns(index));
    return weight;
  };
  std::vector<int> order(model.classes.size()), loads(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), patterns);
  std::vector<ClassShare> shares(count);
  for (const int index : order) {
    const auto lightest = std::ranges::min_element(loads);
    *lightest += patterns(index);
    shares[lightest - loads.begin()].classes.push_back(index);
  }
  for (ClassShare& share : shares) {
    std::ranges::sort(share.classes);
    share.extra_bias = std::log2(heaviest(order) / heaviest(share.classes));
  }
  return shares;
}

bool decide_from_shares(const Network& whole, std::span<const ClassShare> shares,
                        std::span<const NetworkOutput> parts, size_t pixel, size_t plane,
                        const NetworkOutput& out) {
  if (parts.front().labels[pixel] == 0) {
    const float no_data = NAN;
    whole.classify_exactly({&no_data, 1}, out, pixel, plane);
    return true;
  }
  const auto unit_of = [&](size_t part) { return parts[part].tallies[pixel].unit + shares[part].extra_bias; };
  double unit = INFINITY;
  for (size_t part = 0; part < parts.size(); ++part) unit = lesser(unit, unit_of(part));
  const auto factor_of = [&](size_t part) { return std::exp2(float(unit - unit_of(part))); };

  bounds::Tally sum{0, 0, 0, 0, float(unit), 0};
  float winner_bound = 0;  // what the leader so far would be as a rival
  int winner = 0;
  for (size_t part = 0; part < parts.size(); ++part) {
    const bounds::Tally& own = parts[part].tallies[pixel];
    // Within a part the unit's rounding cancels; between parts it does not.
    const float error = own.error + 4 * bounds::kRoundoff * (float(std::abs(unit_of(part))) + 8);
    // A far part's large error does not matter.
    const float bound =
        2 * (own.total + own.dropped) * bounds::exp2_above(float(unit - unit_of(part)) + error);
    if (bound < 0x1p-30F) {
      sum.dropped += bound, sum.rival += bound;
      continue;
    }
    const float factor = factor_of(part), best = own.best * factor, most = best + own.dropped * factor;
    const bool leads = best > sum.best;
    sum.rival = greater(greater(sum.rival, own.rival * factor), leads ? winner_bound : most);
    if (leads) sum.best = best, winner_bound = most, winner = parts[part].labels[pixel] - 1;
    sum.total += own.total * factor, sum.dropped += own.dropped * factor;
    sum.error = greater(sum.error, error);
  }

  const bounds::Verdict verdict = bounds::judge(sum, whole.demands(whole.needs_posteriors(out)));
  if (verdict == bounds::kInDoubt) return false;
  out.labels[pixel] = verdict == bounds::kUnknown ? whole.rejection.code : whole.codes[winner];
  if (out.confidence) out.confidence[pixel] = sum.best / sum.total;
  for (size_t part = 0; out.probabilities && part < parts.size(); ++part) {
    const float share = lesser(parts[part].tallies[pixel].total * factor_of(part) / sum.total, 1.F);
    const float* own = parts[part].probabilities + pixel;
    for (size_t k = 0; k < shares[part].classes.size(); ++k)
      out.probabilities[shares[part].classes[k] * plane + pixel] = own[k * plane] * share;
  }
  return true;
}

}  // namespace nephos
