#include "applications/application.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/text.h"

namespace nephos {

Application assess_map_application(), class_areas(), classify_pnn(), cluster_texture(),
    convex_hulls_application(), import_modis(), outline_regions(), sample_map(), stack_bands(),
    texture_features(), track_regions(), train_pnn(), zonal_texture();

std::span<const Application> applications() {
  static const std::vector<Application> all{assess_map_application(),
                                            class_areas(),
                                            classify_pnn(),
                                            cluster_texture(),
                                            convex_hulls_application(),
                                            import_modis(),
                                            outline_regions(),
                                            sample_map(),
                                            stack_bands(),
                                            texture_features(),
                                            track_regions(),
                                            train_pnn(),
                                            zonal_texture()};
  return all;
}

const Application& application_named(std::string_view name) {
  const auto found = std::ranges::find(applications(), name, &Application::name);
  if (found == applications().end()) fail("There is no application '", name, "'; 'nephos -help' lists them");
  return *found;
}

const Parameter* Application::find(std::string_view key) const {
  const auto found = std::ranges::find(parameters, key, &Parameter::key);
  return found == parameters.end() ? nullptr : &*found;
}

Parameter Parameter::required(std::vector<std::string> unless_given) const {
  Parameter changed = *this;
  changed.mandatory = true, changed.unless = std::move(unless_given);
  return changed;
}

Parameter Parameter::with_default(const std::string& value) const {
  Parameter changed = *this;
  changed.default_value = value;
  return changed;
}

Parameter Parameter::with_extension(const std::string& usual) const {
  Parameter changed = *this;
  changed.extension = usual;
  return changed;
}

Parameter Parameter::with_choices(const std::vector<std::pair<std::string, std::string>>& all) const {
  Parameter changed = with_default(all.front().first);
  changed.choices = all;
  return changed;
}

void Parameter::check(const std::string& word) const {
  const auto need = [&](bool met, const std::string& what) {
    if (!met) fail("-", key, " needs ", what, ", not '", word, "'");
  };
  if (key == "ram") need(parse_number<int>(word) >= 1, "a whole number from 1");
  if (kind == Kind::kInteger) need(parse_number<int>(word).has_value(), "a whole number");
  if (kind == Kind::kNumber)
    need(std::isfinite(parse_number<double>(word).value_or(NAN)), "a finite number, such as 0.5");
  if (kind == Kind::kFlag)
    need(
        std::set<std::string>{"0", "1", "false", "true", "off", "on", "no", "yes"}.contains(lower_case(word)),
        "1 or 0");
  std::string words;
  for (const auto& [choice, meaning] : choices) {
    if (choice == word) return;
    words += text(words.empty() ? "" : ", ", choice);
  }
  need(choices.empty(), "one of " + words);
}

}  // namespace nephos
