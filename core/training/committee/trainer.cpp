#include "core/training/committee/trainer.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/committee/voting.h"
#include "core/parallel.h"
#include "core/text.h"
#include "core/training/committee/calibration.h"
#include "core/training/committee/findings.h"

namespace nephos {
namespace {

constexpr int kSmoothing = 2;  // in cells: windows of 20 pixels

// Of members `first` to `end`, on the samples that all the members could test.
double skill(std::vector<Member> members, size_t first, size_t end, const CrossValidation& held,
             size_t classes) {
  for (size_t m = 0; m < members.size(); ++m) members[m].weight *= float(m >= first && m < end);
  const Assessment assessment = held.assess({{}, members, std::vector<float>(classes, 1)});
  const double chance = 1.0 / greater(assessment.tested_classes(), 2);
  return assessment.tested_classes() < 2 ? 0 : (assessment.mean_recall().value() - chance) / (1 - chance);
}

// Shares the vote between the narrow and the wide members. Returns the numbers of those that keep a part.
std::vector<int> weigh(std::vector<Member>& members, size_t narrow, const CrossValidation& held,
                       size_t classes) {
  const double wide = narrow == members.size() ? 0
                      : narrow == 0            ? 1
                                               : share_of_wide(skill(members, 0, narrow, held, classes),
                                                               skill(members, narrow, members.size(), held, classes));
  std::vector<int> kept;
  for (size_t m = 0; m < members.size(); ++m) {
    members[m].weight *= float(m < narrow ? 1 - wide : wide);
    if (members[m].weight > 0) kept.push_back(int(m));
  }
  return kept;
}

// The root of each class's share of the map, as equal priors would draw it. Equal priors scatter rare classes
// over common ones, and the whole share would lose them.
std::vector<float> priors_from_map(Committee committee, const std::vector<Table>& features, int first_row,
                                   size_t count) {
  std::vector<int> rows(count);
  std::iota(rows.begin(), rows.end(), first_row);
  std::vector<Table> posteriors;
  for (size_t m = 0; m < features.size(); ++m)
    posteriors.push_back(cpu::posteriors_of(committee.members[m], features[m].subset(rows)));
  std::vector<float> priors = committee.priors =
      std::vector<float>(committee.members.front().classes.size(), 1);
  for (int row = 0; row < int(rows.size()); ++row) {
    // Not quite the winner alone, or of two classes that look the same one would take all.
    const std::vector<double> shares = sharpened(vote(committee, posteriors, row), 3);
    std::ranges::transform(priors, shares, priors.begin(),
                           [](float sum, double share) { return sum + float(share); });
  }
  for (float& prior : priors) prior = std::sqrt(prior / float(rows.size() + priors.size()));
  return priors;
}

}  // namespace

int committee_samples(size_t classes) { return std::clamp(14'000 / int(classes), 100, 3500); }

Training train_committee(CommitteeInputs inputs, const TrainingOptions& options, GroundSums& ground,
                         const SumsReader& read, const std::function<void(double)>& progress) {
  Training result;
  const std::vector<Sample>& samples = result.samples = std::move(inputs.samples);
  result.held = group_by_scene(result.samples) ? Training::Held::kScenes : Training::Held::kAreas;

  Committee& committee = result.model.predictor.emplace<Committee>();
  committee.spectrum = fit_spectrum(inputs.bands, std::move(inputs.ground), inputs.of_classes);

  const Design design =
      inputs.design ? *inputs.design : design_committee(committee.spectrum, samples, inputs.largest_radius);
  std::vector<Member> members = design.all();
  const Examples examples(samples, committee.spectrum, members,
                          [&](const auto&... arguments) { return ground.read(arguments..., read); });
  progress(0.7);
  const size_t classes = examples.codes.size();
  for (const int code : examples.codes) result.model.classes.push_back({code, text(code), {}});
  FitOptions fit{.classes = int(classes), .sigma = options.sigma};
  fit.patterns = lesser(inputs.patterns.value_or(fit.patterns), kMaxMemberPatterns);
  const CrossValidation all_held(samples, examples, members, fit, options.seed);
  progress(0.9);

  const std::vector<int> kept = weigh(members, design.narrow.size(), all_held, classes);
  const CrossValidation held = all_held.part(kept);
  std::vector<Table> features;
  for (const int m : kept) committee.members.push_back(members[m]), features.push_back(examples.features[m]);
  set_novelty_limits(held, committee);
  parallel_for(kept.size(), [&](size_t m) {
    committee.members[m] = fit_member(committee.members[m], features[m], examples.rows, fit);
  });
  const bool has_narrow = committee.members.front().scale.level == 0;
  if (has_narrow) set_decisive_leads(held, features.front(), committee.members.front());
  if (options.priors.empty())
    committee.priors = priors_from_map(committee, features, int(examples.rows.size()), ground.sample_size());
  for (size_t c = committee.priors.size(); c < classes; ++c)
    committee.priors.push_back(float(options.priors.at(examples.codes[c])));
  // Wide windows alone give a smooth map, whose borders no edge in the image marks.
  committee.smoothing = has_narrow ? kSmoothing : 0;
  if (!has_narrow) committee.spectrum.components.resize(major_components(committee.spectrum));
  calibrate(held, committee);
  set_reliance(result.model, samples, features);

  result.assessment = held.assess(committee);
  const int apart = 2 * closeness(committee.members.back().scale);
  result.apart = {apart, apart};
  if (!options.explain) return result;
  result.findings = examine(result.model, samples, features, held);
  result.ground = probabilities_at(committee, features, int(examples.rows.size()));
  return result;
}

Assessment assess_committee(const Model& model, const std::vector<Sample>& samples, const SumsReader& read) {
  const Committee& committee = *model.committee();
  const SampledSums sums = read(pixels_of(samples), committee.spectrum, scales_of(committee.members));
  std::vector<Table> posteriors;
  for (size_t m = 0; m < sums.size(); ++m) {
    const Member& member = committee.members[m];
    posteriors.push_back(
        cpu::posteriors_of(member, cpu::features_of(committee.spectrum, member.scale, sums[m])));
  }
  Assessment assessment(int(model.classes.size()));
  for (int i = 0; i < int(samples.size()); ++i) {
    if (const std::optional<int> truth = model.index_of(samples[i].code))
      assessment.add(*truth, sharpened(vote(committee, posteriors, i), committee.sharpness));
  }
  return assessment;
}

}  // namespace nephos
