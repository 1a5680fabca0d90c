#include "core/accuracy/map_assessment.h"

#include <nlohmann/json.hpp>

#include "core/html.h"
#include "core/text.h"

namespace nephos {
namespace {

using Json = nlohmann::ordered_json;

void add_proportion(Json& to, const std::string& key, const std::optional<Estimate>& estimate) {
  to[key] = estimate ? Json(estimate->value) : Json();
  to[key + "_margin"] = estimate ? Json(estimate->margin) : Json();
  to[key + "_interval"] = estimate ? Json{estimate->low, estimate->high} : Json();
}

}  // namespace

std::string MapAssessment::headline() const {
  const auto percent = [](double share) { return html::grouped(100 * share, 1) + "%"; };
  const Estimate& overall = accuracy.overall;
  return text("Overall accuracy ", percent(overall.value),
              reference == Reference::kCensus
                  ? ""
                  : text(", with a 95% interval from ", percent(overall.low), " to ", percent(overall.high)));
}

std::string MapAssessment::method() const {
  const std::string count = html::grouped(double(units));
  if (reference == Reference::kCensus)
    return text("All ", count,
                " pixels that have a reference class were compared, so there is no sampling error");
  if (reference == Reference::kPolygons)
    return text(
        "Estimated from ", count,
        " shapes, each of which counts as one observation, weighted by the areas of the map's classes");
  return text("Estimated from ", probability_sample.value_or(false) ? "a probability sample of " : "", count,
              " points, weighted by the areas of ",
              other_strata ? "the strata that they were drawn from" : "the map's classes");
}

std::string to_json(const MapAssessment& assessment) {
  const Accuracy& accuracy = assessment.accuracy;
  Json all{
      {"map", assessment.map_name},
      {"reference", assessment.reference_name},
      {"reference_kind", std::array{"points", "polygons", "census"}.at(size_t(assessment.reference))},
      {"probability_sample", assessment.probability_sample ? Json(*assessment.probability_sample) : Json()},
      {"units", assessment.units},
      {"area", assessment.area}};
  add_proportion(all, "overall_accuracy", accuracy.overall);
  for (size_t c = 0; c < assessment.classes.size(); ++c) {
    const auto& [share, users, producers] = accuracy.classes[c];
    Json& each = all["classes"][c] = {{"code", assessment.classes[c].code},
                                      {"name", assessment.classes[c].name},
                                      {"mapped_area", assessment.mapped_areas[c]},
                                      {"area", share.value * assessment.area},
                                      {"area_margin", share.margin * assessment.area}};
    add_proportion(each, "users_accuracy", users);
    add_proportion(each, "producers_accuracy", producers);
  }
  for (size_t c = 0; c < assessment.classes.size(); ++c) {
    for (const Estimate& cell : accuracy.matrix[c]) all["matrix"][c].push_back(cell.value);
    for (const Estimate& cell : accuracy.matrix[c]) all["matrix_margin"][c].push_back(cell.margin);
  }
  all["counts"] = assessment.counts;
  all["warnings"] = assessment.warnings;
  return all.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace nephos
