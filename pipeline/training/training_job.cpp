#include "pipeline/training/training_job.h"

#include <algorithm>
#include <iomanip>
#include <list>

#include "core/text.h"
#include "geo/labels/legends.h"
#include "geo/output/staged_file.h"
#include "pipeline/fit.h"
#include "pipeline/training/patches.h"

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

TrainingOptions options_for(const TrainingJob& job, int band_count) {
  const TextureChoices& texture = job.texture;
  TrainingOptions options{{},
                          {texture.bands, texture.radii, texture.directions},
                          texture.levels,
                          {},
                          job.sigma,
                          {},
                          uint64_t(job.seed),
                          job.validation.images == 0};
  if (job.sigma) require_between("-sigma", *job.sigma, kMinSigma, kMaxSigma);
  if (!texture.features.empty()) {
    const Recipe recipe = texture.recipe();
    options.features = recipe.features;
    options.bounds.bands = recipe.bands();
    require_between("The number of features in a model", int(options.features.size()), 1, kMaxModelFeatures);
  }
  for (int band = 1; texture.features.empty() && texture.bands.empty() && band <= band_count; ++band)
    options.bounds.bands.push_back(band);
  return options;
}

void name_classes(const TrainingJob& job, const Legend& legend, const std::map<int, std::string>& names,
                  Model& model, const Log& log) {
  for (const auto& [code, name] : names) {
    const auto found = std::ranges::find(model.classes, code, &PatternClass::code);
    if (found == model.classes.end()) {
      log.warning(text("Class '", name, "' has no valid sample and is dropped"));
    } else {
      found->name = name;
    }
  }
  apply_legend(job.legend.empty() ? cloud_legend_for(model.classes) : legend, model.classes);
}

void record_scales(const Scenes::Survey& survey, Model& model, const Log& log) {
  for (const int band : model.recipe.bands()) {
    const std::set<std::string>& types = survey.pixel_types.at(band);
    model.band_scales[band] = {survey.ranges.at(band).range().value_or(Range()),
                               types.size() == 1 ? *types.begin() : ""};
    if (types.size() > 1)
      log.warning(
          text("The images differ in the pixel type of band ", band, ": are their values on one scale?"));
    const auto largest = survey.magnitudes.find(band);
    if (largest == survey.magnitudes.end()) continue;
    if (const double low = *largest->second.begin(), high = *largest->second.rbegin();
        high > low * kBrightnessTolerance)
      log.warning(text(std::setprecision(4), "Band ", band, " reaches ", high, " in one image and only ", low,
                       " in another: are their values on one scale?"));
  }
  if (survey.pixel_sizes.empty()) return;
  const auto [finest, coarsest] =
      *(model.pixel_size = Range{*survey.pixel_sizes.begin(), *survey.pixel_sizes.rbegin()});
  if (coarsest > finest * kResolutionTolerance)
    log.warning(text("The images' pixels run from ", finest, " to ", coarsest,
                     " m, so one class has several textures"));
}

std::vector<std::string> summary(const Report& report) {
  const Model& model = report.training.model;
  const Assessment& assessment = report.training.assessment;
  std::string features;
  for (const Feature& feature : model.recipe.features) features += " " + feature.name();
  return {text(model.classes.size(), " classes, ", model.pattern_count(), " patterns, ", model.recipe.levels,
               " levels, sigma ", std::setprecision(3), model.sigma),
          "Features:" + features,
          assessment.tested() == 0
              ? "The accuracy is unknown: label each class in two places, more than a window apart"
              : report.headline()};
}

}  // namespace

std::vector<std::string> run_training(const TrainingJob& job, const Log& log,
                                      const std::function<void(double)>& progress) {
  // Everything that can be refused is refused before the long work.
  const Labels labels = read_labels(job.training.labels, job.field, job.layer, log);
  const Labels validation_labels = read_labels(job.validation.labels, job.field, job.layer, log, labels);
  const Scenes scenes(job.training.images, job.training.open, labels.files, job.memory);
  std::vector<std::string> inputs = scenes.files(), outputs;
  std::optional<Scenes> validation;
  if (job.validation.images > 0) {
    validation.emplace(job.validation.images, job.validation.open, validation_labels.files, job.memory);
    if (validation->band_count() != scenes.band_count()) {
      fail("The validation images have ", validation->band_count(), " bands, but the training images have ",
           scenes.band_count());
    }
    inputs.insert(inputs.end(), validation->files().begin(), validation->files().end());
  }
  const Legend legend = job.legend.empty() ? Legend() : read_legend(job.legend);
  inputs.push_back(job.legend);
  std::ranges::remove_copy(std::array{job.model_path, job.report_path, job.figures_path},
                           std::back_inserter(outputs), "");
  require_distinct(outputs, inputs);
  const std::list<StagedFile> files(outputs.begin(), outputs.end());
  TrainingOptions options = options_for(job, scenes.band_count());

  const std::vector<int>& bands = options.bounds.bands;
  Scenes::Survey survey = scenes.survey(bands, bands, log);
  for (const int band : bands)
    options.ranges[band] = job.texture.range.resolve(survey.ranges[band].range(), band);
  progress(0.1);

  std::map<int, std::string> names = labels.names;
  const std::map<int, double> labelled_pixels = pixels_by_class(survey.labelled);
  for (const auto& [code, pixels] : labelled_pixels) names.emplace(code, text(code));
  require_between("The number of classes with valid samples", int(labelled_pixels.size()), 2, kMaxClasses);
  options.priors = parse_priors(job.priors, names, labelled_pixels);
  const int patterns = job.patterns.value_or(default_patterns(labelled_pixels.size()));
  double total = 0;
  for (const auto& [code, pixels] : labelled_pixels) total += lesser<double>(pixels, patterns);
  const int most = lesser(kMaxPatterns, kMaxPatternValues / greater(int(options.features.size()), 1));
  if (total > most)
    fail("-patterns ", patterns, " gives ", int64_t(total), " patterns in all, and the limit is ", most);

  Training training =
      train(draw_samples(survey.labelled, patterns, options.seed), options, reader_of(scenes), progress);
  training.model.image_bands = greater(scenes.band_count(), std::ranges::max(bands));  // alpha, if named
  record_scales(survey, training.model, log);
  name_classes(job, legend, names, training.model, log);
  training.model.validate();
  if (validation) {
    const std::vector<LabelledPixels> labelled = validation->survey(bands, {}, log).labelled;
    for (const auto& [code, pixels] : pixels_by_class(labelled)) {
      if (labelled_pixels.contains(code)) continue;
      const std::string name =
          validation_labels.names.contains(code) ? validation_labels.names.at(code) : text(code);
      log.warning(
          text("Class '", name, "' is only in the validation labels, and does not count in the figures"));
    }
    const auto samples = draw_samples(labelled, default_patterns(labelled_pixels.size()), options.seed);
    training.assessment = assess(training.model, samples, reader_of(*validation));
    training.held = Training::Held::kSeparateImages;
  }

  Report report{training, {}};
  for (const auto& [code, pixels] : labelled_pixels) report.facts[code].labelled_pixels = pixels;
  auto file = files.begin();
  file++->write(to_json(training.model));
  if (!job.report_path.empty()) {
    add_patches(report, scenes, options.ranges);
    file++->write(to_html(report));
  }
  if (!job.figures_path.empty()) file->write(to_json(report));
  for (const StagedFile& each : files) each.commit();
  return summary(report);
}

}  // namespace nephos
