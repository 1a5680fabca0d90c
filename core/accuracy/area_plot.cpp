#include "core/accuracy/area_plot.h"

#include <algorithm>
#include <span>

#include "core/accuracy/area_unit.h"
#include "core/text.h"

namespace nephos {
namespace {

using namespace html;
using Entry = AreaPlot::Entry;

double total_of(const Entry& entry) {
  double total = 0;
  for (const auto& [code, area] : entry.areas) total += area;
  return total;
}

double share_of(const Entry& entry, const MapClass& each) {
  return entry.areas.contains(each.code) ? entry.areas.at(each.code) / total_of(entry) : 0;
}

std::string over_time(const AreaPlot& all) {
  std::vector<Entry> timed;
  std::ranges::copy_if(all.scenes, std::back_inserter(timed),
                       [](const Entry& scene) { return scene.seconds && total_of(scene) > 0; });
  std::ranges::stable_sort(timed, {}, &Entry::seconds);
  if (timed.empty() || timed.front().seconds == timed.back().seconds) return "";
  const double first = timed.front().seconds.value_or(0), span = timed.back().seconds.value_or(0) - first;
  const auto place = [&](const Entry& scene) { return (scene.seconds.value_or(0) - first) / span; };

  constexpr double kFewDays = 5 * 86'400, kBetweenTicks = 0.17;
  Plot shown{{}, {}, {}, span < kFewDays ? "Time, UTC" : "Date", "Share of the area", 0.04, 900, 380};
  for (const Entry& scene : timed) {
    if (!shown.ticks.empty() && place(scene) < shown.ticks.back().at + kBetweenTicks) continue;
    std::string words = scene.time.substr(0, span < kFewDays ? 16 : 10);
    std::ranges::replace(words, 'T', ' ');
    shown.ticks.push_back({place(scene), words});
  }
  for (const MapClass& each : all.classes) {
    auto& points = shown.curves.emplace_back(Plot::Curve{{}, each.colour}).points;
    for (const Entry& scene : timed) {
      points.push_back({place(scene), share_of(scene, each)});
      shown.top = std::max(shown.top, std::ceil(points.back().y * 25) / 25);
    }
  }
  const size_t left_out = all.scenes.size() - timed.size();
  return text("<h2>Over time</h2>",
              left_out > 0
                  ? text("<p>Maps without a time or a classified pixel are left out: ", left_out, ".</p>")
                  : "",
              R"(<div class="wide">)", plot(shown), "</div>\n");
}

std::string bars(const AreaPlot& all, const std::vector<Entry>& entries, std::string_view kind) {
  if (entries.empty()) return "";
  const auto shown = std::span(entries).first(std::min(entries.size(), AreaPlot::kMostBars));
  const AreaUnit unit(total_of(std::ranges::max(shown, {}, total_of)), all.in_metres);
  std::string html = text(
      "<h2>By ", kind, "</h2>",
      shown.size() < entries.size() ? text("<p>The first ", shown.size(), ". The table has all.</p>") : "",
      R"(<table><tr><th><th class="text">Shares; point at one for its figures<th>Classified, )", unit.name);
  for (const Entry& entry : shown) {
    html += text("\n", R"(<tr><td class="text">)", escaped(entry.name),
                 R"(<td><svg width="562" height="20" role="img">)");
    for (double left = 1; const MapClass& each : all.classes) {
      const double share = share_of(entry, each);
      if (!(share > 0)) continue;
      html += text(R"(<rect y="1" height="18" stroke="#0004" x=")", left, R"(" width=")", 560 * share,
                   R"(" fill=")", hex(each.colour), R"("><title>)", escaped(each.name), ": ",
                   grouped(100 * share, 1), "%, ", unit(entry.areas.at(each.code)), " ", unit.name,
                   "</title></rect>");
      left += 560 * share;
    }
    html += text("</svg><td>", unit(total_of(entry)));
  }
  return html + "</table>\n";
}

}  // namespace

std::string to_html(const AreaPlot& plot) {
  return page("Class areas",
              text("<p>As mapped", plot.within_zones ? " within the zones" : "",
                   ", and not corrected for the maps' errors.</p>", legend(plot.classes), over_time(plot),
                   bars(plot, plot.scenes, "map"),
                   bars(plot, plot.zones, plot.scenes.size() > 1 ? "zone, summed over the maps" : "zone")));
}

}  // namespace nephos
