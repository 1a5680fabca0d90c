#include <array>

#include "core/model/committee_json.h"
#include "core/model/model.h"

namespace nephos {
namespace {

using namespace model_file;

constexpr std::string_view kFormat = "nephos-pnn";
constexpr int kNetworkVersion = 2, kCommitteeVersion = 3;
// A network with uneven levels, which earlier releases must refuse: they would take the levels for even.
constexpr int kUnevenVersion = 4;

// A parsed value takes ten or more times its text. So text that no model could be is refused first, in one
// pass that takes no memory.
void require_shape_of_a_model(std::string_view json) {
  constexpr size_t kMaxDepth = 16, kMaxToken = 1 << 16, kMaxValues = 30'000'000,
                   kMaxOthers = 4 * size_t{kMaxPatterns};
  std::array<size_t, kMaxDepth + 1> lengths{};  // of the lists that are open
  size_t depth = 0, token = 0, values = 0, others = 0;
  bool quoted = false;
  for (size_t at = 0; at < json.size(); ++at) {
    const char letter = json[at];
    if (++token > kMaxToken) fail("It has a word that is too long");
    if (quoted) {
      at += letter == '\\', quoted = letter != '"';
    } else if (letter == ',') {
      token = 0;
      if (++lengths[depth] > kMaxPatterns) fail("It has a list of more than ", kMaxPatterns, " values");
      if (++values > kMaxValues) fail("It has more values than a model can");
    } else if (letter == ']' || letter == '}') {
      depth -= depth > 0;
    } else if (letter == '[' || letter == '{' || letter == '"') {
      if (++others > kMaxOthers) fail("It has more lists and texts than a model can");
      if (letter == '"') {
        quoted = true;
      } else if (++depth > kMaxDepth) {
        fail("It is nested too deeply");
      } else {
        lengths[depth] = 0;
      }
    }
  }
}

Recipe recipe_from(const Json& json) {
  Recipe recipe;
  recipe.levels = whole_at(json, "levels");
  for (const Json& range : list(json, "ranges")) {
    const int band = whole_at(range, "band");
    recipe.ranges[band] = {range.at("min"), range.at("max")};
    if (range.contains("cuts")) recipe.uneven[band] = {range.at("spacing"), list(range, "cuts")};
  }
  for (const std::string name : list(json, "features")) {
    const Feature parsed = parse_features({name}).front();
    if (parsed.name() != name) fail("'", name, "' is not the full name of one feature");
    recipe.features.push_back(parsed);
  }
  return recipe;
}

void add_recipe(const Recipe& recipe, Json& json) {
  json.update({{"levels", recipe.levels}, {"ranges", Json::array()}});
  for (const auto& [band, range] : recipe.ranges) {
    json["ranges"].push_back({{"band", band}, {"min", range.low}, {"max", range.high}});
    if (const auto steps = recipe.uneven.find(band); steps != recipe.uneven.end())
      json["ranges"].back().update({{"spacing", steps->second.spacing}, {"cuts", steps->second.cuts}});
  }
  for (const Feature& feature : recipe.features) json["features"].push_back(feature.name());
}

Pnn pnn_from(const Json& json, int features) {
  Pnn pnn{features,
          {},
          {rows_from<double>(list(json, "projection"), features + 1, "An axis of the projection")},
          list(json, "centre"),
          list(json, "scale"),
          json.at("sigma"),
          json.at("familiar_density")};
  for (const Json& each : list(json, "classes"))
    pnn.classes.push_back(
        {each.at("prior"), rows_from<float>(list(each, "patterns"), features, "A pattern")});
  return pnn;
}

void add_pnn(const Pnn& pnn, Json& json) {
  json.update({{"sigma", pnn.sigma},
               {"familiar_density", pnn.familiar_density},
               {"projection", to_rows(pnn.projection.axes, pnn.features + 1)},
               {"centre", pnn.centre},
               {"scale", pnn.scale}});
  for (size_t c = 0; c < pnn.classes.size(); ++c) {
    json["classes"][c].update(
        {{"prior", pnn.classes[c].prior}, {"patterns", to_rows(pnn.classes[c].patterns, pnn.features)}});
  }
}

ModelInput input_from(const Json& json) {
  ModelInput input;
  input.bands = whole_at(json, "image_bands");
  if (json.contains("pixel_size"))
    input.pixel_size = {json["pixel_size"].at("min"), json["pixel_size"].at("max")};
  for (const Json& scale : json.contains("band_scales") ? list(json, "band_scales") : Json::array())
    input.band_scales[whole_at(scale, "band")] = {{scale.at("min"), scale.at("max")}, scale.at("type")};
  input.described = whole_at(json, "version") > 1;
  if (!input.described) return input;
  const Json &own = json.at("input"), &typical = own.at("typical");
  list(own, "band_names").get_to(input.band_names);
  list(own, "band_units").get_to(input.band_units);
  own.at("processing").get_to(input.processing);
  if (!own.at("nodata").is_null()) input.nodata = own["nodata"].get<double>();
  own.at("keep_fill").get_to(input.keep_fill);
  list(typical, "spreads").get_to(input.typical.spreads);
  input.typical.values =
      rows_from<float>(list(typical, "pixels"), input.typical.spreads.size(), "A typical pixel");
  typical.at("limit").get_to(input.typical.limit);
  return input;
}

void add_input(const ModelInput& input, Json& json) {
  json["image_bands"] = input.bands;
  if (input.pixel_size)
    json["pixel_size"] = {{"min", input.pixel_size->low}, {"max", input.pixel_size->high}};
  for (const auto& [band, scale] : input.band_scales)
    json["band_scales"].push_back(
        {{"band", band}, {"min", scale.values.low}, {"max", scale.values.high}, {"type", scale.type}});
  if (!input.described) return;
  const TypicalPixels& typical = input.typical;
  json["input"] = {{"band_names", input.band_names},
                   {"band_units", input.band_units},
                   {"processing", input.processing},
                   {"nodata", input.nodata ? Json(*input.nodata) : Json()},
                   {"keep_fill", input.keep_fill},
                   {"typical",
                    {{"spreads", typical.spreads},
                     {"limit", typical.limit},
                     {"pixels", to_rows(typical.values, int(typical.spreads.size()))}}}};
}

Model model_from(const Json& json) {
  if (!json.is_object() || json.value("format", "") != kFormat) fail("It is not a Nephos model");
  const int version = whole_at(json, "version");
  if (version < 1 || version > kUnevenVersion)
    fail("It has format version ", version, ", and this Nephos reads versions up to ", kUnevenVersion);
  Model model;
  model.input = input_from(json);
  for (const Json& each : list(json, "classes"))
    model.classes.push_back({whole_at(each, "code"), each.at("name"), parse_colour(each.at("colour"))});
  if (version == kCommitteeVersion) {
    model.predictor = committee_from(json);
  } else {
    model.recipe = recipe_from(json);
    model.predictor = pnn_from(json, model.dimensions());
  }
  model.validate();
  return model;
}

}  // namespace

std::string to_json(const Model& model) {
  const Committee* committee = model.committee();
  Json json{{"format", kFormat},
            {"version", committee                      ? kCommitteeVersion
                        : !model.recipe.uneven.empty() ? kUnevenVersion
                        : model.input.described        ? kNetworkVersion
                                                       : 1}};
  add_input(model.input, json);
  if (!committee) add_recipe(model.recipe, json);
  for (const MapClass& each : model.classes)
    json["classes"].push_back({{"code", each.code}, {"name", each.name}, {"colour", hex(each.colour)}});
  committee ? add_committee(*committee, json) : add_pnn(model.pnn(), json);
  return json.dump(1, '\t', false, Json::error_handler_t::replace) + "\n";
}

Model model_from_json(std::string_view json) {
  try {
    require_shape_of_a_model(json);
    return model_from(Json::parse(json));
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    fail(message.substr(message.find("] ") + 2, 200));  // without the library's error number
  }
}

}  // namespace nephos
