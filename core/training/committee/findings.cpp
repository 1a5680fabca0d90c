#include "core/training/committee/findings.h"

#include <algorithm>
#include <functional>

#include "core/committee/voting.h"
#include "core/parallel.h"

namespace nephos {
namespace {

std::vector<Findings::Scale> scales(const Committee& committee, const CrossValidation& held) {
  std::vector<Findings::Scale> found;
  for (size_t m = 0; m < committee.members.size(); ++m) {
    Committee alone = committee, without = committee;
    for (Member& member : alone.members) member.weight = 0;
    alone.members[m].weight = 1, without.members[m].weight = 0;
    alone.priors.assign(alone.priors.size(), 1);
    found.push_back({held.assess(alone).mean_recall(), held.assess(without).mean_recall()});
  }
  return found;
}

// Only where the class is mostly recognised elsewhere: otherwise it is the classes that are alike.
std::vector<Findings::Suspect> suspects(const Model& model, const std::vector<Sample>& samples,
                                        const CrossValidation& held) {
  constexpr double kClear = 0.8;
  struct Tally {
    std::vector<int> rows;
    std::map<int, int> winners;
    double own_probability = 0;
  };
  std::map<int, Tally> places;
  std::map<int, double> tested, right;  // by class
  for (const int i : held.tested()) {
    const FitRow row = held.rows[i];
    const std::vector<double> probabilities = vote(*model.committee(), held.posteriors, i);
    const int winner = winner_of(probabilities);
    Tally& tally = places[samples[row.row].place];
    tally.rows.push_back(i), ++tally.winners[winner], tally.own_probability += probabilities[row.index];
    ++tested[row.index], right[row.index] += winner == row.index;
  }
  std::multimap<double, Findings::Suspect> found;
  for (const auto& [place, tally] : places) {
    const FitRow middle = held.rows[tally.rows[tally.rows.size() / 2]];
    const auto [winner, votes] =
        *std::ranges::max_element(tally.winners, {}, [](const auto& entry) { return entry.second; });
    const auto count = double(tally.rows.size());
    if (winner == middle.index || votes < kClear * count ||
        tally.own_probability > (1 - kClear) / 2 * count ||
        2 * right[middle.index] <= tested[middle.index] - count)
      continue;
    found.emplace(tally.own_probability / count,
                  Findings::Suspect{samples[middle.row], model.classes[winner].code, votes / count});
  }
  std::vector<Findings::Suspect> clearest;
  for (const auto& [probability, suspect] : found) clearest.push_back(suspect);
  return clearest;
}

// Gives a band, in the components' means, the value that the other bands imply.
void withhold_band(const Spectrum& spectrum, size_t band, const Member& member, Table& features) {
  const auto& statistics = member.scale.statistics;
  const int means = int(std::ranges::count(statistics, CellStatistic::kMean, &CellStatistic::kind));
  const auto weight = [&](int k) { return spectrum.components[k].weights[band]; };
  for (int first = 0; first < features.columns(); first += int(statistics.size())) {
    for (int row = 0; row < features.rows(); ++row) {
      float surprise = 0, precision = 1;
      for (int k = 0; k < means; ++k) {
        const float signal = signal_share(spectrum.components[k].deviation);
        surprise += weight(k) * (1 - signal) * features(row, first + k),
            precision -= weight(k) * weight(k) * signal;
      }
      for (int k = 0; k < means; ++k) features(row, first + k) -= weight(k) * surprise / precision;
    }
  }
}

void withhold_texture(const Member& member, Table& features) {
  const auto& statistics = member.scale.statistics;
  for (int f = 0; f < features.columns(); ++f) {
    for (int row = 0; row < features.rows() && statistics[f % statistics.size()].kind != CellStatistic::kMean;
         ++row)
      features(row, f) = NAN;
  }
}

// The mean probability of some samples' own class, once their features are changed.
double own_probability(const Model& model, const std::vector<Sample>& samples,
                       const std::vector<Table>& features,
                       const std::function<void(const Member&, Table&)>& change) {
  constexpr size_t kSamples = 500;
  const Committee& committee = *model.committee();
  const std::vector<int> rows = thinned(first_numbers(samples.size()), kSamples);
  std::vector<Table> posteriors;
  for (size_t m = 0; m < features.size(); ++m) {
    Table changed = features[m].subset(rows);
    if (change) change(committee.members[m], changed);
    posteriors.push_back(cpu::posteriors_of(committee.members[m], changed));
  }
  double sum = 0;
  for (int i = 0; i < int(rows.size()); ++i)
    sum += vote(committee, posteriors, i)[model.index_of(samples[rows[i]].code).value()];
  return sum / double(rows.size());
}

// That probability without each band.
std::vector<double> without_bands(const Model& model, const std::vector<Sample>& samples,
                                  const std::vector<Table>& features) {
  const Spectrum& spectrum = model.committee()->spectrum;
  std::vector<double> found(spectrum.bands.size());
  parallel_for(found.size(), [&](size_t b) {
    found[b] = own_probability(model, samples, features, [&](const Member& member, Table& changed) {
      withhold_band(spectrum, b, member, changed);
    });
  });
  return found;
}

}  // namespace

void set_reliance(Model& model, const std::vector<Sample>& samples, const std::vector<Table>& features) {
  std::vector<BandScaling>& bands = model.committee()->spectrum.bands;
  // One band cannot be missing, and one of very many hardly matters.
  if (bands.size() == 1 || bands.size() > kMaxComponents) return;
  const double whole = own_probability(model, samples, features, {}),
               chance = 1 / double(model.classes.size());
  const std::vector<double> without = without_bands(model, samples, features);
  constexpr double kNegligible = 0.02;
  for (size_t b = 0; b < bands.size(); ++b) {
    const double share = (whole - without[b]) / greater(whole - chance, 0.01);
    bands[b].reliance = share < kNegligible ? 0 : float(lesser(share, 1.0));
  }
}

Findings examine(const Model& model, const std::vector<Sample>& samples, const std::vector<Table>& features,
                 const CrossValidation& held) {
  const Committee& committee = *model.committee();
  const double whole = own_probability(model, samples, features, {});
  Findings findings{scales(committee, held),
                    suspects(model, samples, held),
                    {},
                    whole - own_probability(model, samples, features, withhold_texture)};
  const std::vector<double> without = without_bands(model, samples, features);
  for (size_t b = 0; b < without.size(); ++b)
    findings.bands[committee.spectrum.bands[b].band] = whole - without[b];
  return findings;
}

}  // namespace nephos
