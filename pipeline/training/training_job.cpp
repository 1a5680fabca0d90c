#include "pipeline/training/training_job.h"

#include <algorithm>
#include <iomanip>

#include "core/text.h"
#include "core/training/committee/trainer.h"
#include "core/training/trainer.h"
#include "geo/labels/legends.h"
#include "pipeline/compatibility.h"
#include "pipeline/model_file.h"
#include "pipeline/ranges.h"
#include "pipeline/training/pictures.h"
#include "pipeline/training/training_files.h"

namespace nephos {
namespace {

// Few classes can afford more patterns each in the same time.
int default_patterns(size_t classes) { return greater(200, 3000 / int(classes)); }

std::map<int, double> parse_priors(const std::vector<std::string>& words,
                                   const std::map<int, std::string>& classes,
                                   const std::map<int, double>& labelled_pixels) {
  std::map<int, double> priors;
  if (words.empty()) return priors;
  if (words == std::vector<std::string>{"equal"}) {
    for (const auto& [code, name] : classes) priors[code] = 1;
    return priors;
  }
  if (words == std::vector<std::string>{"proportional"}) {
    double total = 0;
    for (const auto& [code, pixels] : labelled_pixels) total += pixels;
    for (const auto& [code, pixels] : labelled_pixels) priors[code] = greater(pixels / total, 1e-9);
    return priors;
  }
  for (const auto& [code, name] : classes) {
    const auto prior =
        words.size() == classes.size() ? parse_number<double>(words[priors.size()]) : std::nullopt;
    if (!prior)
      fail("-priors is equal, proportional, or ", classes.size(),
           " numbers: one for each class, by ascending code");
    require_between("A prior", *prior, 1e-9, 1e9);
    priors[code] = *prior;
  }
  return priors;
}

FeatureReader reader_of(const Scenes& scenes) {
  return [&scenes](const std::vector<Sample>& samples, const Recipe& recipe) {
    return scenes.features(samples, recipe);
  };
}

Training network_for(const TrainingJob& job, const TrainingData& data, Recipe recipe, const Log& log,
                     const TrainingOptions& options, const std::function<void(double)>& progress) {
  const Survey& survey = data.survey.value();
  const int patterns = job.patterns.value_or(default_patterns(survey.pixels.size()));
  double total = 0;
  for (const auto& [code, pixels] : survey.pixels) total += lesser<double>(pixels, patterns);
  const int most = lesser(kMaxPatterns, kMaxPatternValues / int(recipe.features.size()));
  if (total > most)
    fail("-patterns ", patterns, " gives ", int64_t(total), " patterns in all, and the limit is ", most);
  for (const int band : recipe.textured_bands())
    job.texture.range.apply(survey.values->at(band), band, recipe);
  if (!recipe.uneven.empty()) log_levels(recipe, log);
  return train_network(data.training_samples(patterns), recipe, options, !data.validation,
                       reader_of(data.scenes), progress);
}

Training committee_for(const TrainingJob& job, TrainingData& data, const std::vector<int>& bands,
                       const TrainingOptions& options, const std::function<void(double)>& progress) {
  const Survey& survey = data.survey.value();
  CommitteeInputs inputs{data.training_samples(committee_samples(survey.pixels.size())),
                         bands,
                         survey.ground,
                         {},
                         {},
                         job.patterns};
  for (const auto& [code, sampler] : survey.of_class) inputs.of_classes.push_back(sampler.pixels());
  for (const Radius radius : job.texture.radii)
    inputs.largest_radius = std::max({inputs.largest_radius.value_or(0), radius.x, radius.y});
  return train_committee(std::move(inputs), options, data.ground_sums(options.explain),
                         data.scenes.sums_reader(), progress);
}

// Returns the names of those that the model has lost.
std::vector<std::string> name_classes(const TrainingJob& job, const TrainingData& data, Legend legend,
                                      const std::map<int, std::string>& names, Model& model) {
  std::vector<std::string> dropped;
  for (const auto& [code, name] : names) {
    const std::optional<int> found = model.index_of(code);
    found ? void(model.classes[*found].name = name) : dropped.push_back(name);
  }
  respell_keys(legend, model.classes);
  apply_legend(job.legend.empty() ? cloud_legend_for(model.classes) : legend, model.classes,
               data.class_colours());
  return dropped;
}

// The clearest few, with their places on the ground.
std::vector<SuspectFacts> located(const std::vector<Findings::Suspect>& suspects, const Scenes& scenes) {
  constexpr size_t kListed = 12;
  std::vector<SuspectFacts> facts;
  for (const Findings::Suspect& suspect : std::span(suspects).first(lesser(suspects.size(), kListed))) {
    const Sample& sample = suspect.sample;
    const Point place = scenes.ground_of({sample.image, sample.x, sample.y});
    facts.push_back({suspect, place.x, place.y, {}});
  }
  return facts;
}

std::optional<Model> previous_model(const TrainingJob& job, const ModelInput& input) {
  if (job.previous.empty()) return std::nullopt;
  Model model = read_model(job.previous);
  if (!model.committee() || !job.texture.features.empty())
    fail("-previous compares models that are trained without -features");
  if (model.input.band_names != input.band_names)
    fail("-previous is a model for other bands than those of -il");
  return model;
}

void review_map(Report& report, TrainingData& data, const std::optional<Model>& previous) {
  GroundSums& ground = data.ground_sums(true);
  for (const DoubtfulPlace& place :
       doubtful_places(ground, report.training.ground, data.survey.value().labelled)) {
    const auto [x, y] = data.scenes.ground_of(place.at);
    report.doubtful.push_back({place, x, y});
  }
  if (previous) report.changed = changed_share(report.training, *previous, ground, data.scenes.sums_reader());
}

std::vector<std::string> summary(const Report& report) {
  const Model& model = report.training.model;
  const Assessment& assessment = report.training.assessment;
  std::string features;
  for (const Feature& feature : model.recipe.features) features += " " + feature.name();
  for (size_t m = 0; model.committee() && m < model.committee()->members.size(); ++m)
    features += text(m == 0 ? " " : ", ", name_of(model.committee()->members[m].scale));
  std::vector<std::string> lines{
      model.committee()
          ? text(model.classes.size(), " classes")
          : text(model.classes.size(), " classes, ", model.pnn().pattern_count(), " patterns, ",
                 model.recipe.levels, " levels, sigma ", std::setprecision(3), model.pnn().sigma),
      (model.committee() ? "Networks at the scales of" : "Features:") + features,
      assessment.tested() == 0
          ? (report.validation_images.empty()
                 ? "The accuracy is unknown: label each class in two places, more than a window apart"
                 : "The accuracy is unknown: validate on other ground than the training labels")
          : report.headline() + ". That is not the map's accuracy, which SampleMap and AssessMap measure"};
  if (report.changed)
    lines.push_back(text("About ", std::fixed, std::setprecision(1), 100 * *report.changed,
                         "% of the map differs from that of the previous model"));
  return lines;
}

void assess_separately(const TrainingJob& job, const TrainingData& data, Training& training, const Log& log) {
  const Scenes& validation = data.validation.value();
  for (size_t image = 0; !job.force && image < validation.size(); ++image)
    require_alike(training.model, *validation.open(image));
  size_t known = 0;
  for (const auto& [code, pixels] : data.validation_survey.value().pixels) {
    const auto& names = data.validation_labels.names;
    const bool trained = training.model.index_of(code).has_value();
    known += trained;
    if (!trained)
      log.warning(text("Class '", names.contains(code) ? names.at(code) : text(code),
                       "' is only in the validation labels, and does not count in the figures"));
  }
  if (known == 0) fail("The validation labels have none of the training labels' classes");
  const Model& model = training.model;
  const std::vector<Sample> samples =
      data.validation_samples(training, default_patterns(model.classes.size()));
  training.assessment = model.committee() ? assess_committee(model, samples, validation.sums_reader())
                                          : assess_network(model, samples, reader_of(validation));
  training.held = Training::Held::kSeparateImages;
}

}  // namespace

std::vector<std::string> run_training(const TrainingJob& job, const Log& given_log,
                                      const std::function<void(double)>& progress) {
  std::vector<std::string> warnings;
  const Log log{given_log.info,
                [&](const std::string& line) { given_log.warning(warnings.emplace_back(line)); }};
  // Everything that can be refused is refused before the long work.
  TrainingData data(job, log);
  const Legend legend = job.legend.empty() ? Legend() : read_legend(job.legend);
  const std::optional<Model> previous = previous_model(job, data.scenes.input());
  const TrainingFiles files(job, data);
  if (job.sigma) require_between("-sigma", *job.sigma, kMinSigma, kMaxSigma);
  const TextureChoices& texture = job.texture;
  if (texture.features.empty() &&
      (texture.levels || !texture.directions.empty() || texture.range.low || texture.range.high ||
       !texture.range.by_band.empty() || texture.range.spacing != "auto"))
    log.warning(
        "-levels, -range and -offsets shape the features of -features: without it they change no map");
  const Reading reading = data.survey_all();
  const Survey& survey = data.survey.value();
  const std::map<int, Range> ranges = data.ranges();
  progress(0.3);

  std::map<int, std::string> names = data.labels.names;
  for (const auto& [code, pixels] : survey.drawn) names.emplace(code, text(code));
  require_between("The number of classes with valid samples", int(survey.pixels.size()), 2, kMaxClasses);
  const TrainingOptions options{job.sigma, parse_priors(job.priors, names, survey.pixels), uint64_t(job.seed),
                                !job.report_path.empty() || !job.figures_path.empty() || previous};
  Training training = reading.recipe ? network_for(job, data, *reading.recipe, log, options, progress)
                                     : committee_for(job, data, reading.bands.numbers, options, progress);
  data.describe_input(training.model);
  Report report{training,
                {},
                data.scenes.names(),
                job.training.labels,
                data.validation ? data.validation->names() : std::vector<std::string>(),
                job.validation.labels,
                name_classes(job, data, legend, names, training.model),
                {},
                survey.unused_shapes,
                !job.sigma,
                located(training.findings.suspects, data.scenes)};
  for (const std::string& name : report.dropped_classes)
    log.warning(text("Class '", name, "' has no valid sample and is dropped"));
  training.model.validate();
  if (data.validation) assess_separately(job, data, training, log);
  if (!training.ground.empty()) review_map(report, data, previous);
  for (const auto& [code, pixels] : survey.pixels) report.facts[code].labelled_pixels = pixels;
  if (const std::string cause = report.near_chance(); !cause.empty()) log.warning(cause);
  report.warnings = warnings;

  if (!job.report_path.empty()) add_pictures(report, data.scenes, ranges);
  files.commit(training.model, report);
  return summary(report);
}

}  // namespace nephos
