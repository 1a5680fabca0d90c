#include "core/training/report.h"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <set>

#include <nlohmann/json.hpp>

#include "core/text.h"

namespace nephos {
namespace {

using Json = nlohmann::ordered_json;

Json optional(std::optional<double> value) { return value ? Json(*value) : Json(); }

void add_findings(const Report& report, const Committee& committee, Json& json) {
  const Findings& findings = report.training.findings;
  json.update({{"levels", nullptr}, {"texture_importance", findings.texture}, {"suspects", Json::array()}});
  const std::vector<std::string> names = report.training.model.feature_names();
  for (size_t m = 0; m < committee.members.size(); ++m) {
    const Member& member = committee.members[m];
    for (int d = 0; d < member.dimensions; ++d)
      json["features"].push_back({{"name", names[json["features"].size()]}, {"bandwidth", nullptr}});
    json["scales"].push_back({{"width", member.scale.width()},
                              {"weight", member.weight},
                              {"mean_recall_alone", optional(findings.scales[m].alone)},
                              {"mean_recall_without", optional(findings.scales[m].without)}});
  }
  for (const auto& [band, importance] : findings.bands)
    json["bands"].push_back({{"band", band}, {"importance", importance}});
  for (const SuspectFacts& suspect : report.suspects) {
    const Sample& sample = suspect.found.sample;
    json["suspects"].push_back({{"image", report.images[sample.image]},
                                {"column", sample.x},
                                {"row", sample.y},
                                {"x", suspect.x},
                                {"y", suspect.y},
                                {"class", sample.code},
                                {"taken_for", suspect.found.taken_for},
                                {"share", suspect.found.share}});
  }
  json.update({{"changed", optional(report.changed)}, {"doubtful_places", Json::array()}});
  for (const auto& [found, x, y] : report.doubtful) {
    json["doubtful_places"].push_back({{"image", report.images[found.at.image]},
                                       {"column", found.at.x},
                                       {"row", found.at.y},
                                       {"x", x},
                                       {"y", y},
                                       {"confidence", found.confidence}});
  }
}

}  // namespace

std::string name_of(const Scale& scale) {
  return scale.level == 0 ? "the pixel" : text(scale.width(), " pixels");
}

std::string Report::method() const {
  if (training.held == Training::Held::kSeparateImages) return "the validation images";
  return training.held == Training::Held::kScenes ? "held-out scenes" : "held-out areas";
}

std::string Report::headline() const {
  const Assessment& assessment = training.assessment;
  const int tested = assessment.tested_classes(), classes = int(training.model.classes.size());
  const auto decimal = [](double value) { return text(std::fixed, std::setprecision(3), value); };
  const std::optional<double> kappa = assessment.kappa();
  return text(
      "Mean recall ", decimal(assessment.mean_recall().value()), kappa ? ", kappa " + decimal(*kappa) : "",
      tested < classes ? text(" for the ", tested, " of ", classes, " classes that could be tested") : "",
      ", on ", method());
}

std::string Report::near_chance() const {
  const Assessment& assessment = training.assessment;
  const int classes = int(training.model.classes.size());
  const double chance = 1.0 / classes, recall = assessment.mean_recall().value_or(1);
  if (assessment.tested_classes() < 2 || recall > chance + (1 - chance) / 4) return "";
  int few_places = 0;
  for (int c = 0; c < classes; ++c) few_places += groups(c) < 3;
  const char* cause =
      2 * few_places > classes ? "most classes are labelled in fewer than three places: label more"
      : !training.model.committee()
          ? "the features given do not tell the classes apart: try without -features"
          : "the labels do not lie on what they name, or the classes look alike: check the labels' CRS, "
            "date and field over the image";
  return text("The model does little better than chance, which has a mean recall of ", std::fixed,
              std::setprecision(2), chance, ". Most likely ", cause);
}

int Report::groups(int c) const {
  std::set<int> seen;
  for (const Sample& sample : training.samples) {
    if (sample.code == training.model.classes[c].code) seen.insert(sample.group);
  }
  return int(seen.size());
}

std::string Report::advice(int c) const {
  const Assessment& assessment = training.assessment;
  if (assessment.tested(c) == 0) {
    return training.held == Training::Held::kSeparateImages
               ? "The validation labels lack it, away from the training labels."
               : "It could not be tested: label it in another place, away from the first.";
  }
  if (assessment.recall(c) < 0.7) {
    std::vector<int> mistakes = assessment.confusion()[c];
    mistakes[c] = 0;
    const MapClass& rival = training.model.classes[std::ranges::max_element(mistakes) - mistakes.begin()];
    return text("It is often taken for ", rival.name, ": label more places of both, or merge them.");
  }
  return groups(c) < 3 ? "Its figures rest on fewer than three places: label more." : "";
}

std::vector<double> Report::bandwidths() const {
  const Pnn& model = training.model.pnn();
  Pnn plain = model;
  plain.projection = {};
  plain.standardise();
  const size_t count = model.features;
  std::vector<double> widths;
  for (size_t f = 0; f < count; ++f) {
    double squared = 0;  // the distance that a step of one deviation covers
    for (size_t k = 0; k < model.scale.size(); ++k) {
      const double weight =
          model.projection.axes.empty() ? double(k == f) : model.projection.axes[k * (count + 1) + 1 + f];
      squared += std::pow(weight * plain.scale[f] / model.scale[k], 2);
    }
    widths.push_back(model.sigma / std::sqrt(squared));
  }
  return widths;
}

std::string to_json(const Report& report) {
  const Model& model = report.training.model;
  const Assessment& assessment = report.training.assessment;
  Json json{{"validation", report.method()},
            {"samples", assessment.tested()},
            {"mean_recall", optional(assessment.mean_recall())},
            {"kappa", optional(assessment.kappa())},
            {"images", report.images},
            {"labels", report.labels},
            {"validation_images", report.validation_images},
            {"validation_labels", report.validation_labels},
            {"dropped_classes", report.dropped_classes},
            {"unused_labels", report.unused_labels},
            {"warnings", report.warnings},
            {"levels", model.recipe.levels},
            {"bandwidth_curve", Json::array()},
            {"calibration", Json::array()}};
  for (int c = 0; c < int(model.classes.size()); ++c) {
    const MapClass& each = model.classes[c];
    json["classes"].push_back({{"code", each.code},
                               {"name", each.name},
                               {"labelled_pixels", int64_t(report.facts.at(each.code).labelled_pixels)},
                               {"regions", report.groups(c)},
                               {"patterns", model.pattern_count(c)},
                               {"precision", optional(assessment.precision(c))},
                               {"recall", optional(assessment.recall(c))},
                               {"needs_more_labels", !report.advice(c).empty()},
                               {"advice", report.advice(c)}});
  }
  json["confusion"] = assessment.confusion();
  if (model.committee()) add_findings(report, *model.committee(), json);
  const std::vector<double> bandwidths = model.committee() ? std::vector<double>() : report.bandwidths();
  for (size_t f = 0; f < bandwidths.size(); ++f) {
    json["features"].push_back({{"name", model.recipe.features[f].name()}, {"bandwidth", bandwidths[f]}});
  }
  for (const auto& [factor, quality] : report.training.curve) {
    json["bandwidth_curve"].push_back(
        {{"factor", factor}, {"mean_recall", quality.recall}, {"log_likelihood", quality.merit}});
  }
  for (const Assessment::Bin& bin : assessment.calibration()) {
    if (bin.samples == 0) continue;
    json["calibration"].push_back({{"confidence", bin.confidence / bin.samples},
                                   {"correct", double(bin.correct) / bin.samples},
                                   {"samples", bin.samples}});
  }
  return json.dump(1, '\t', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace nephos
