#include "core/training/clustering/report.h"

#include <nlohmann/json.hpp>

#include "core/html.h"
#include "core/text.h"

namespace nephos {

std::string to_json(const ClusterReport& report) {
  using Json = nlohmann::ordered_json;
  Json clusters = Json::array();
  for (const auto& [mapped_as, share, places] : report.clusters) {
    Json typical = Json::array();
    for (const auto& [at, x, y, patch] : places)
      typical.push_back(
          {{"image", report.images[at.image]}, {"column", at.x}, {"row", at.y}, {"x", x}, {"y", y}});
    clusters.push_back({{"cluster", clusters.size() + 1},
                        {"code", mapped_as.code},
                        {"name", mapped_as.name},
                        {"colour", hex(mapped_as.colour)},
                        {"share", share},
                        {"typical", typical}});
  }
  const Json all{{"clusters", clusters}, {"images", report.images}, {"warnings", report.warnings}};
  return all.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string to_html(const ClusterReport& report) {
  using namespace html;
  std::string gallery =
      R"(<h2>Typical patches</h2><table><tr><th>Cluster<th class="text">Mapped as<th>Share<th>)";
  for (int number = 0; const auto& [mapped_as, share, places] : report.clusters) {
    gallery += text("\n<tr><td>", ++number, R"(<td class="text">)", label(mapped_as), "<td>",
                    grouped(100 * share, 1), R"(%<td class="text name">)");
    for (const ClusterReport::Place& place : std::span(places).first(lesser<size_t>(places.size(), 6)))
      gallery += picture(place.patch);
  }
  return page(
      "Nephos clusters",
      text(R"(<p class="lead">)", report.clusters.size(), " clusters were found in ",
           report.images.size() == 1 ? escaped(report.images[0]) : text(report.images.size(), " images"),
           ".</p><p>A cluster is ground that looks alike, and need not be one class of yours. To name and "
           "merge "
           "them, run again with <code>-legend</code> and a table with the columns <code>class</code>, which "
           "is "
           "the cluster's number, and <code>name</code>. Clusters of one name become one class.</p>\n",
           warnings(report.warnings), gallery, "</table>\n",
           to_html(report.map, report.images[report.map.image], report.classes)));
}

}  // namespace nephos
