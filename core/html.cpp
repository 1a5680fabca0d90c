#include "core/html.h"

#include <iomanip>

#include "core/text.h"

namespace nephos::html {

std::string page(std::string_view title, std::string_view body) {
  return text(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>)",
              title, R"(</title><style>
body { font: 15px/1.45 system-ui, sans-serif; color: #222; background: #fff; max-width: 64em; margin: 2em auto; padding: 0 1em; print-color-adjust: exact }
h2 { margin-top: 1.6em; font-size: 1.2em; break-after: avoid } p { max-width: 46em } .lead { font-size: 1.25em } small { color: #555 }
table { border-collapse: collapse } th, td { padding: .25em .7em; text-align: right; border-bottom: 1px solid #ddd }
.name { white-space: nowrap } .text { text-align: left } .wide { overflow-x: auto } .matrix td, .matrix th { padding: .2em .4em; white-space: nowrap }
.key { display: inline-block; width: .9em; height: .9em; margin-right: .4em; border: 1px solid #888; vertical-align: -.1em }
img { width: 96px; height: 96px; margin-right: 4px; image-rendering: pixelated; vertical-align: middle }
.map { display: grid; max-width: 900px } .map img { grid-area: 1 / 1; width: 100%; height: auto } .map img + img { opacity: .55 } .map:hover img + img { opacity: 0 }
.overview img { width: auto; height: 24em; max-width: 100%; object-fit: contain }
.legend .name { margin-right: 1.2em } .bar { display: inline-block; height: .8em; background: #2878c8 }
.warnings { max-width: 44em; padding: .6em 1em .6em 2em; background: #fff4e0; border-left: 4px solid #e6a01e }
svg { margin-right: 2em } svg text { font-size: 12px; fill: #444 } td svg { margin: 0; vertical-align: middle }
</style></head><body><h1>)",
              title, "</h1>\n", body, "</body></html>\n");
}

std::string escaped(std::string_view words) {
  std::string safe;
  for (const char letter : words) {
    safe += std::string_view("&<>\"'").find(letter) == std::string_view::npos ? std::string(1, letter)
                                                                              : text("&#", int(letter), ";");
  }
  return safe;
}

std::string decimal(std::optional<double> value) {
  return value ? text(std::fixed, std::setprecision(2), *value) : "–";
}

std::string grouped(double value, int decimals) {
  std::string digits = text(std::fixed, std::setprecision(decimals), value);
  for (int at = int(std::min(digits.find('.'), digits.size())) - 3; at > int(value < 0); at -= 3)
    digits.insert(at, ",");
  return digits;
}

std::string warnings(const std::vector<std::string>& all) {
  std::string items;
  for (const std::string& warning : all) items += text("<li>", escaped(warning));
  return items.empty() ? "" : text(R"(<ul class="warnings">)", items, "</ul>\n");
}

std::string legend(const std::vector<MapClass>& classes) {
  std::string html = R"(<p class="legend">)";
  for (const MapClass& each : classes) html += label(each) + " ";
  return html + "</p>\n";
}

std::string label(const MapClass& each) {
  return text(R"(<span class="name"><span class="key" style="background:)", hex(each.colour), R"("></span>)",
              escaped(each.name), "</span>");
}

std::string picture(const std::string& base64_png) {
  return text(R"(<img alt="" src="data:image/png;base64,)", base64_png, R"(">)");
}

std::string plot(const Plot& shown) {
  const auto x = [&](double at) { return 56 + (shown.width - 104) * at; };
  const auto y = [&](double at) { return 10 + (shown.height - 55) * (1 - at / shown.top); };
  const auto line = [&](const std::vector<PlotPoint>& through, std::string_view style) {
    std::string list;
    for (const PlotPoint& point : through) list += text(x(point.x), ",", y(point.y), " ");
    return text(R"(<polyline fill="none" )", style, R"( points=")", list, R"("/>)");
  };
  const auto words = [](double at_x, double at_y, std::string_view anchor, std::string_view content) {
    return text(R"(<text x=")", at_x, R"(" y=")", at_y, R"(" text-anchor=")", anchor, R"(">)", content,
                "</text>");
  };
  std::string svg = text(R"(<svg width=")", shown.width, R"(" height=")", shown.height, R"(" role="img">)");
  for (int quarter = 0; quarter <= 4; ++quarter) {
    const double at = shown.top * quarter / 4;
    svg += line({{0, at}, {1, at}}, R"(stroke="#ddd")") + words(50, y(at) + 4, "end", decimal(at));
  }
  for (const Tick& tick : shown.ticks) svg += words(x(tick.at), y(0) + 17, "middle", tick.label);
  svg += line(shown.guide, R"(stroke="#888" stroke-dasharray="4")");
  constexpr size_t kMostDots = 60;
  for (const auto& [points, colour] : shown.curves) {
    // The casing shows a white curve too.
    svg += line(points, R"(stroke="#0004" stroke-width="3")") +
           line(points, text(R"(stroke-width="2" stroke=")", hex(colour), '"'));
    for (size_t i = 0; points.size() <= kMostDots && i < points.size(); ++i)
      svg += text(R"(<circle r="3" stroke="#0004" fill=")", hex(colour), R"(" cx=")", x(points[i].x),
                  R"(" cy=")", y(points[i].y), R"("/>)");
  }
  return text(svg, words(x(0.5), y(0) + 37, "middle", shown.across), R"svg(<g transform="rotate(-90)">)svg",
              words(-y(shown.top / 2), 12, "middle", shown.up), "</g></svg>");
}

}  // namespace nephos::html
