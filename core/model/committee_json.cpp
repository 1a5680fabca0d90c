#include "core/model/committee_json.h"

#include <algorithm>

namespace nephos::model_file {
namespace {

template <class T>
std::optional<T> optional_at(const Json& object, const char* key) {
  return object.at(key).is_null() ? std::nullopt : std::optional(object[key].get<T>());
}

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Scale scale_from(const Json& json) {
  Scale scale{whole_at(json, "level"), {}, {}, whole_at(json, "blur")};
  for (const Json& radius : list(json, "radii")) scale.radii.push_back(whole(radius, "radii"));
  const std::vector<CellStatistic> known = cell_statistics(kMaxComponents, kMaxLevel);
  for (const std::string name : list(json, "statistics")) {
    const auto found = std::ranges::find(known, name, &CellStatistic::name);
    if (found == known.end() || scale.statistics.size() == known.size())
      fail("A network cannot have '", name, "'");
    scale.statistics.push_back(*found);
  }
  return scale;
}

Member member_from(const Json& json) {
  Member member{scale_from(json),
                json.at("weight"),
                list(json, "centre"),
                {},
                whole_at(json, "dimensions"),
                optional_at<float>(json, "familiar"),
                {}};
  require_between("The number of coordinates", member.dimensions, 1, kMaxAxes);
  member.axes = rows_from<float>(list(json, "axes"), member.centre.size(), "An axis");
  for (const Json& each : list(json, "classes"))
    member.classes.push_back(
        {list(each, "weights"), rows_from<float>(list(each, "patterns"), member.dimensions, "A pattern"),
         each.at("bandwidth"), optional_at<float>(each, "decisive").value_or(kNeverDecisive)});
  return member;
}

Json json_of(const Member& member) {
  Json statistics, classes;
  for (const CellStatistic statistic : member.scale.statistics) statistics.push_back(statistic.name());
  for (const Member::Class& each : member.classes)
    classes.push_back({{"bandwidth", each.bandwidth},
                       {"decisive", each.decisive < kNeverDecisive ? Json(each.decisive) : Json()},
                       {"weights", each.weights},
                       {"patterns", to_rows(each.patterns, member.dimensions)}});
  return {{"level", member.scale.level},
          {"radii", member.scale.radii},
          {"statistics", statistics},
          {"blur", member.scale.blur},
          {"weight", member.weight},
          {"centre", member.centre},
          {"axes", to_rows(member.axes, member.scale.features())},
          {"dimensions", member.dimensions},
          {"familiar", or_null(member.familiar)},
          {"classes", classes}};
}

}  // namespace

Committee committee_from(const Json& json) {
  const Json& own = json.at("committee");
  Committee committee{
      {}, {}, {}, whole_at(own, "smoothing"), own.at("sharpness"), own.at("smoothed_sharpness")};
  for (const Json& band : list(own, "bands")) {
    committee.spectrum.bands.push_back({whole_at(band, "band"), optional_at<double>(band, "least"),
                                        band.at("centre"), band.at("spread"), band.at("mean"),
                                        band.at("deviation"), band.at("reliance")});
  }
  for (const Json& each : list(own, "components"))
    committee.spectrum.components.push_back({list(each, "weights"), each.at("deviation")});
  require_between("The number of networks", list(own, "networks").size(), size_t{1}, size_t{kMaxMembers});
  for (const Json& each : own["networks"]) committee.members.push_back(member_from(each));
  for (const Json& each : list(json, "classes")) committee.priors.push_back(each.at("prior"));
  return committee;
}

void add_committee(const Committee& committee, Json& json) {
  for (size_t c = 0; c < committee.priors.size(); ++c) json["classes"][c]["prior"] = committee.priors[c];
  Json& own = json["committee"] = {{"smoothing", committee.smoothing},
                                   {"sharpness", committee.sharpness},
                                   {"smoothed_sharpness", committee.smoothed_sharpness}};
  for (const BandScaling& band : committee.spectrum.bands) {
    own["bands"].push_back({{"band", band.band},
                            {"least", or_null(band.least)},
                            {"centre", band.centre},
                            {"spread", band.spread},
                            {"mean", band.mean},
                            {"deviation", band.deviation},
                            {"reliance", band.reliance}});
  }
  for (const Component& each : committee.spectrum.components)
    own["components"].push_back({{"weights", each.weights}, {"deviation", each.deviation}});
  for (const Member& member : committee.members) own["networks"].push_back(json_of(member));
}

}  // namespace nephos::model_file
