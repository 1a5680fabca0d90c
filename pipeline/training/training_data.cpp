#include "pipeline/training/training_data.h"

#include <algorithm>
#include <iomanip>

#include "core/random.h"
#include "core/text.h"
#include "pipeline/compatibility.h"

namespace nephos {
namespace {

constexpr size_t kTypicalPixels = 4096;

// Without the `empty` bands, unless a feature names one.
Reading reading_for(TextureChoices texture, int band_count, const std::set<int>& empty) {
  std::vector<int> usable = texture.bands;
  for (int band = 1; texture.bands.empty() && band <= band_count; ++band) usable.push_back(band);
  std::erase_if(usable, [&](int band) { return empty.contains(band); });
  if (usable.empty()) fail("Each band is empty in one image or another");
  if (texture.features.empty()) {
    const std::set<int> distinct(usable.begin(), usable.end());
    return {{{distinct.begin(), distinct.end()}, int(distinct.size() / 2)}, {}};
  }
  if (!texture.bands.empty()) texture.bands = usable;
  const Recipe recipe = texture.recipe(usable);
  require_between("The number of features in a model", int(recipe.features.size()), 1, kMaxModelFeatures);
  return {{recipe.bands()}, recipe};
}

}  // namespace

TrainingData::TrainingData(const TrainingJob& job, const Log& log)
    : labels(read_labels(job.training.labels, job.field, job.layer, log)),
      validation_labels(read_labels(job.validation.labels, job.field, job.layer, log, labels)),
      scenes(job.training.images, labels.files, job.memory, job.force),
      job_(job),
      log_(log) {
  if (job.cache) scenes.read_in_any_order();
  if (!job.validation.images.empty())
    validation.emplace(job.validation.images, validation_labels.files, job.memory, job.force, scenes.input());
  std::vector<SameGround::Image> places = scenes.places();
  if (validation) places.insert(places.end(), validation->places().begin(), validation->places().end());
  same_ground_.emplace(std::move(places));
}

Reading TrainingData::survey_all() {
  Reading reading = reading_for(job_.texture, scenes.input().bands, {});
  read_ = reading.bands;
  survey = survey_training(false);
  if (const std::set<int> empty = survey->empty_bands; !empty.empty()) {
    read_ = (reading = reading_for(job_.texture, scenes.input().bands, empty)).bands;
    std::string numbers;
    for (const int band : empty) {
      if (std::ranges::count(bands_, band) > 0)
        fail("Band ", band, " has no valid pixel, and a feature names it");
      numbers += text(numbers.empty() ? "" : ", ", band);
    }
    log_.warning("Bands without a valid pixel are left out: " + numbers);
    survey = survey_training(false);
  }
  keep_labelled_fill();
  if (scenes.has_labels()) survey->report(scenes, log_);
  if (validation) {
    validation->keep_fill(keeps_fill_);
    validation_survey.emplace(*validation, read_, probes(true)).report(*validation, log_);
  }
  if (scenes.has_labels()) compare_images();
  return reading;
}

std::map<int, Range> TrainingData::ranges() const {
  std::map<int, Range> all;
  for (const int band : bands_) all[band] = job_.texture.range.range(survey.value().ranges.at(band), band);
  return all;
}

Survey TrainingData::survey_training(bool keep_fill) {
  scenes.keep_fill(keep_fill);
  const std::tuple key(bands_, read_.may_lack, keep_fill);
  const auto known = cache_.entries.find(key);
  Survey found(scenes, read_, probes(false),
               known == cache_.entries.end() ? nullptr : &known->second.overview);
  if (known == cache_.entries.end()) cache_.entries[key].overview = found;
  return found;
}

GroundSums& TrainingData::ground_sums(bool with_neighbours) {
  auto& [overview, ground] = cache_.entries.at({bands_, read_.may_lack, keeps_fill_});
  if (ground) return *ground;
  std::vector<ImagePixel> sample;
  for (const PixelSampler::Pixel& pixel : overview.ground) sample.push_back(pixel.at);
  // A later job may want them.
  return ground.emplace(std::move(sample),
                        with_neighbours || job_.cache ? scenes.bounds() : std::vector<Rect>());
}

// For the training set, random pixels come before those that compare the images.
std::vector<ImagePixel> TrainingData::probes(bool of_validation) const {
  std::vector<ImagePixel> pixels;
  for (size_t i = 0; !of_validation && i < kTypicalPixels; ++i) {
    const Rect bounds = scenes.places()[i % scenes.size()].bounds;
    pixels.push_back(
        {int(i % scenes.size()), int(scramble(2 * i) % bounds.cols), int(scramble(2 * i + 1) % bounds.rows)});
  }
  const int first = int(scenes.size());
  for (const auto [image, x, y] : same_ground_.value().probes()) {
    if ((image >= first) == of_validation) pixels.push_back({of_validation ? image - first : image, x, y});
  }
  return pixels;
}

// A class that lies mostly on fill is there to name it.
void TrainingData::keep_labelled_fill() {
  Survey& found = survey.value();
  if (!found.met_fill) return;
  const auto is_mostly_lost = [&](const auto& of_class) {
    return of_class.second >
           2 * (found.pixels.contains(of_class.first) ? found.pixels.at(of_class.first) : 0);
  };
  if (std::ranges::any_of(found.drawn, is_mostly_lost)) {
    Survey with_fill = survey_training(true);
    keeps_fill_ = std::ranges::any_of(with_fill.pixels, is_mostly_lost);
    scenes.keep_fill(keeps_fill_);
    if (keeps_fill_) found = std::move(with_fill);
  }
  keeps_fill_
      ? log_.warning("A class is labelled mostly on untagged fill, so fill counts as data for this model")
      : log_.info("Untagged fill, such as a collar or a gap, is left out (-keepfill 1 keeps it)");
}

void TrainingData::compare_images() {
  std::vector<float> values;
  size_t next_training = kTypicalPixels, next_validation = 0;
  for (const ImagePixel probe : same_ground_.value().probes()) {
    values.push_back(probe.image < int(scenes.size())
                         ? survey.value().probed[next_training++ * bands_.size()]
                         : validation_survey.value().probed[next_validation++ * bands_.size()]);
  }
  std::vector<const LabelledPixels*> labelled;
  for (const std::optional<Survey>* each : {&survey, &validation_survey}) {
    for (size_t i = 0; *each && i < (*each)->labelled.size(); ++i) labelled.push_back(&(*each)->labelled[i]);
  }
  same_ground_->decide(values, labelled);
}

std::vector<Sample> TrainingData::training_samples(int per_class) const {
  std::vector<Sample> samples = draw_samples(survey.value().labelled, per_class, job_.seed);
  same_ground_.value().find_twins(samples, 0);
  merge_twin_places(samples);
  return samples;
}

std::vector<Sample> TrainingData::validation_samples(const Training& training, int per_class) const {
  const int first = int(scenes.size());
  std::vector<Sample> samples = draw_samples(validation_survey.value().labelled, per_class, job_.seed);
  same_ground_.value().find_twins(samples, first);
  const size_t drawn = samples.size();
  std::erase_if(samples, [&](const Sample& sample) {
    const ImagePixel own = sample.ground();
    const auto overlaps = [&](const Sample& pattern) {
      const ImagePixel other = pattern.ground();
      return other.image == own.image && std::abs(other.x - own.x) <= training.apart.x &&
             std::abs(other.y - own.y) <= training.apart.y;
    };
    return own.image < first &&
           (same_ground_->is_labelled({first + sample.image, sample.x, sample.y}, first) ||
            std::ranges::any_of(training.samples, overlaps));
  });
  if (samples.size() < drawn)
    log_.warning(text(drawn - samples.size(), " of the ", drawn,
                      " validation samples lie on ground that the model was trained on and are left out"));
  return samples;
}

void TrainingData::describe_input(Model& model) const {
  ModelInput& input = model.input = scenes.input();
  input.keep_fill |= keeps_fill_;
  input.bands = greater(input.bands, std::ranges::max(bands_));  // alpha, if it is named
  input.band_names.resize(input.bands), input.band_units.resize(input.bands);
  record_scales(model);
  const std::vector<int> read = model.bands();
  std::vector<float> pixels;
  for (size_t first = 0; first < kTypicalPixels * bands_.size(); first += bands_.size()) {
    const auto row = std::span(survey.value().probed).subspan(first, bands_.size());
    if (std::ranges::any_of(row, [](float value) { return std::isnan(value); })) continue;
    for (const int band : read) pixels.push_back(row[std::ranges::find(bands_, band) - bands_.begin()]);
  }
  input.typical = TypicalPixels::of(pixels, read.size());
}

std::map<int, Colour> TrainingData::class_colours() const {
  std::map<int, Colour> colours;
  const auto& types = survey.value().pixel_types;
  const auto is_byte = [](const auto& band) { return band.second == std::set<std::string>{"uint8"}; };
  if (scenes.input().bands != 3 || bands_.size() != 3 || !std::ranges::all_of(types, is_byte)) return colours;
  for (const auto& [code, sampler] : survey.value().of_class) {
    const std::vector<PixelSampler::Pixel> pixels = sampler.pixels();
    for (size_t b = 0; b < 3 && !pixels.empty(); ++b) {
      double sum = 0;
      for (const PixelSampler::Pixel& pixel : pixels)
        sum += std::isnan(pixel.values[b]) ? 0 : pixel.values[b];
      colours[code][b] = uint8_t(sum / double(pixels.size()));
    }
  }
  return colours;
}

void TrainingData::record_scales(Model& model) const {
  const Survey& found = survey.value();
  for (const int band : model.bands()) {
    const std::set<std::string>& types = found.pixel_types.at(band);
    model.input.band_scales[band] = {found.ranges.at(band).value_or(Range()),
                                     types.size() == 1 ? *types.begin() : ""};
    if (types.size() > 1)
      log_.warning(
          text("The images differ in the pixel type of band ", band, ": are their values on one scale?"));
    const auto largest = found.magnitudes.find(band);
    if (largest == found.magnitudes.end()) continue;
    if (const double low = *largest->second.begin(), high = *largest->second.rbegin();
        high > low * kBrightnessTolerance)
      log_.warning(text(std::setprecision(4), "Band ", band, " reaches ", high, " in one image and only ",
                        low, " in another: are their values on one scale?"));
  }
  if (found.pixel_sizes.empty()) return;
  const auto [finest, coarsest] =
      *(model.input.pixel_size = Range{*found.pixel_sizes.begin(), *found.pixel_sizes.rbegin()});
  if (coarsest > finest * kResolutionTolerance)
    log_.warning(text(std::setprecision(3), "The images' pixels run from ", finest, " to ", coarsest,
                      " m, so one class has several textures"));
}

}  // namespace nephos
