#include "pipeline/training/training_job.h"

#include <algorithm>
#include <iomanip>
#include <list>

#include "core/text.h"
#include "geo/labels/legends.h"
#include "geo/output/staged_file.h"
#include "pipeline/compatibility.h"
#include "pipeline/training/patches.h"
#include "pipeline/training/training_data.h"

namespace nephos {
namespace {

// Few classes can afford more patterns each in the same time.
int default_patterns(size_t classes) { return greater(200, 3000 / int(classes)); }

std::map<int, double> parse_priors(const std::vector<std::string>& words,
                                   const std::map<int, std::string>& classes,
                                   const std::map<int, double>& labelled_pixels) {
  if (words.empty() || words == std::vector<std::string>{"equal"}) return {};
  std::map<int, double> priors;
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
  return [&scenes](const std::vector<Sample>& samples, const Recipe& recipe, PointTexture::Mode mode) {
    return scenes.features(samples, recipe, mode);
  };
}

// Without the `empty` bands, unless a feature names one.
TrainingOptions options_for(const TrainingJob& job, int band_count, const std::set<int>& empty) {
  TextureChoices texture = job.texture;
  std::vector<int> usable = texture.bands;
  for (int band = 1; texture.bands.empty() && band <= band_count; ++band) usable.push_back(band);
  std::erase_if(usable, [&](int band) { return empty.contains(band); });
  if (usable.empty()) fail("Each band is empty in one image or another");
  if (!texture.bands.empty()) texture.bands = usable;
  TrainingOptions options{{},
                          {usable, texture.radii, texture.directions},
                          texture.levels,
                          {},
                          job.sigma,
                          {},
                          uint64_t(job.seed),
                          job.validation.images.empty()};
  if (job.sigma) require_between("-sigma", *job.sigma, kMinSigma, kMaxSigma);
  if (!texture.features.empty()) {
    const Recipe recipe = texture.recipe(usable);
    options.features = recipe.features;
    options.bounds.bands = recipe.bands();
    require_between("The number of features in a model", int(options.features.size()), 1, kMaxModelFeatures);
  }
  return options;
}

// Returns the names of those that the model has lost.
std::vector<std::string> name_classes(const TrainingJob& job, Legend legend,
                                      const std::map<int, std::string>& names, Model& model) {
  std::vector<std::string> dropped;
  for (const auto& [code, name] : names) {
    const auto found = std::ranges::find(model.classes, code, &MapClass::code);
    found == model.classes.end() ? dropped.push_back(name) : void(found->name = name);
  }
  respell_keys(legend, model.classes);
  apply_legend(job.legend.empty() ? cloud_legend_for(model.classes) : legend, model.classes);
  return dropped;
}

std::vector<std::string> summary(const Report& report) {
  const Model& model = report.training.model;
  const Assessment& assessment = report.training.assessment;
  std::string features;
  for (const Feature& feature : model.recipe.features) features += " " + feature.name();
  return {text(model.classes.size(), " classes, ", model.pnn().pattern_count(), " patterns, ",
               model.recipe.levels, " levels, sigma ", std::setprecision(3), model.pnn().sigma),
          "Features:" + features,
          assessment.tested() == 0
              ? (report.validation_images.empty()
                     ? "The accuracy is unknown: label each class in two places, more than a window apart"
                     : "The accuracy is unknown: validate on other ground than the training labels")
              : report.headline()};
}

void assess_separately(const TrainingJob& job, const TrainingData& data, Training& training, const Log& log) {
  const Scenes& validation = data.validation.value();
  for (size_t image = 0; !job.force && image < validation.size(); ++image)
    require_alike(training.model, *validation.open(image));
  size_t known = 0;
  for (const auto& [code, pixels] : data.validation_survey.value().pixels) {
    const auto& names = data.validation_labels.names;
    const bool trained = std::ranges::count(training.model.classes, code, &MapClass::code) > 0;
    known += trained;
    if (!trained)
      log.warning(text("Class '", names.contains(code) ? names.at(code) : text(code),
                       "' is only in the validation labels, and does not count in the figures"));
  }
  if (known == 0) fail("The validation labels have none of the training labels' classes");
  training.assessment = assess(
      training.model, data.validation_samples(training, default_patterns(training.model.classes.size())),
      reader_of(validation));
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
  std::vector<std::string> inputs = data.scenes.files(), outputs;
  if (data.validation)
    inputs.insert(inputs.end(), data.validation->files().begin(), data.validation->files().end());
  inputs.push_back(job.legend);
  std::ranges::remove_copy(std::array{job.model_path, job.report_path, job.figures_path},
                           std::back_inserter(outputs), "");
  require_distinct(outputs, inputs);
  const std::list<StagedFile> files(outputs.begin(), outputs.end());
  TrainingOptions options;
  data.survey_all([&](const std::set<int>& empty) {
    return (options = options_for(job, data.scenes.input().bands, empty)).bounds.bands;
  });
  const Survey& survey = data.survey.value();
  for (const int band : options.bounds.bands)
    options.ranges[band] = job.texture.range.resolve(survey.ranges.at(band).range(), band);
  progress(0.1);

  std::map<int, std::string> names = data.labels.names;
  for (const auto& [code, pixels] : survey.drawn) names.emplace(code, text(code));
  require_between("The number of classes with valid samples", int(survey.pixels.size()), 2, kMaxClasses);
  options.priors = parse_priors(job.priors, names, survey.pixels);
  const int patterns = job.patterns.value_or(default_patterns(survey.pixels.size()));
  double total = 0;
  for (const auto& [code, pixels] : survey.pixels) total += lesser<double>(pixels, patterns);
  const int most = lesser(kMaxPatterns, kMaxPatternValues / greater(int(options.features.size()), 1));
  if (total > most)
    fail("-patterns ", patterns, " gives ", int64_t(total), " patterns in all, and the limit is ", most);

  Training training = train(data.training_samples(patterns), options, reader_of(data.scenes), progress);
  data.describe_input(training.model);
  Report report{training,
                {},
                data.scenes.names(),
                job.training.labels,
                data.validation ? data.validation->names() : std::vector<std::string>(),
                job.validation.labels,
                name_classes(job, legend, names, training.model),
                {},
                survey.unused_shapes,
                !job.sigma};
  for (const std::string& name : report.dropped_classes)
    log.warning(text("Class '", name, "' has no valid sample and is dropped"));
  training.model.validate();
  if (data.validation) assess_separately(job, data, training, log);
  for (const auto& [code, pixels] : survey.pixels) report.facts[code].labelled_pixels = pixels;
  if (const std::string cause = report.near_chance(); !cause.empty()) log.warning(cause);
  report.warnings = warnings;

  auto file = files.begin();
  file++->write(to_json(training.model));
  if (!job.report_path.empty()) {
    add_patches(report, data.scenes, options.ranges);
    file++->write(to_html(report));
  }
  if (!job.figures_path.empty()) file->write(to_json(report));
  for (const StagedFile& each : files) each.commit();
  return summary(report);
}

}  // namespace nephos
