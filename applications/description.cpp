#include "applications/description.h"

#include <algorithm>
#include <array>

#include <nlohmann/json.hpp>

#include "core/text.h"

namespace nephos {
namespace {

using Json = nlohmann::ordered_json;

const char* name_of(Kind kind) {
  return std::array{"raster", "rasters", "raster output", "file",   "layers", "file output", "folder output",
                    "text",   "words",   "integer",       "number", "flag",   "choice"}
      .at(size_t(kind));
}

// Lines of at most 100 columns, each after `indent`.
std::string wrapped(const std::string& paragraph, const std::string& indent) {
  std::string lines, line;
  for (const std::string_view word : split(paragraph, ' ')) {
    if (!line.empty() && indent.size() + line.size() + word.size() >= 100)
      lines += indent + std::exchange(line, "") + "\n";
    line += text(line.empty() ? "" : " ", word);
  }
  return lines + indent + line + "\n";
}

std::string help_on(const Parameter& parameter) {
  const std::string indent(6, ' ');
  const bool required = parameter.mandatory && parameter.unless.empty();
  std::string entry =
      text("  -", parameter.key, " <", name_of(parameter.kind), ">", required ? ", required" : "",
           parameter.default_value.empty() ? "" : ", by default ", parameter.default_value, "\n",
           wrapped(parameter.label + ". " + parameter.help, indent));
  for (const auto& [word, meaning] : parameter.choices)
    entry += text(indent, "  ", word, ": ", meaning, "\n");
  return entry;
}

Json json_of(const Parameter& parameter) {
  const std::string usual = parameter.kind == Kind::kFlag ? "false" : parameter.default_value;
  Json choices = Json::object();
  for (const auto& [word, meaning] : parameter.choices) choices[word] = meaning;
  return {{"key", parameter.key},
          {"kind", name_of(parameter.kind)},
          {"label", parameter.label},
          {"help", parameter.help},
          {"optional", parameter.mandatory ? !parameter.unless.empty() : parameter.kind != Kind::kChoice},
          {"default", usual.empty() || parameter.kind == Kind::kRasterOutput ? Json() : Json(usual)},
          {"choices", choices},
          {"extension", parameter.kind == Kind::kRasterOutput ? ".tif" : parameter.extension}};
}

}  // namespace

std::string help(const Application& application, const std::vector<std::string>& keys) {
  std::string entries;
  for (const Parameter& parameter : application.parameters) {
    if (parameter.kind != Kind::kGroup && (keys.empty() || std::ranges::count(keys, parameter.key) > 0))
      entries += help_on(parameter);
  }
  if (!keys.empty()) return entries;
  return text(wrapped(application.name + ": " + application.brief, ""), "\n",
              wrapped(application.details, ""), "\n  nephos ", application.name, " ", application.example,
              "\n\n", entries, "  -progress <flag>, by default 1\n\n",
              wrapped("Limits: " + application.limitations, ""), "See also: ", application.see_also, "\n");
}

std::string to_json(std::span<const Application> described) {
  Json all = Json::object();
  for (const Application& application : described) {
    Json parameters = Json::array();
    for (const Parameter& parameter : application.parameters) {
      if (parameter.kind != Kind::kGroup) parameters.push_back(json_of(parameter));
    }
    all[application.name] = {{"brief", application.brief},
                             {"details", application.details},
                             {"gpu_inputs", application.traits.gpu_inputs},
                             {"shared_by_ranks", application.traits.shared_by_ranks},
                             {"refers_to_inputs", application.traits.refers_to_inputs},
                             {"parameters", parameters}};
  }
  return all.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace nephos
