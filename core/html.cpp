#include "core/html.h"

#include <iomanip>

#include "core/text.h"

namespace nephos::html {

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

std::string label(const MapClass& each) {
  return text(R"(<span class="name"><span class="key" style="background:)", hex(each.colour), R"("></span>)",
              escaped(each.name), "</span>");
}

std::string picture(const std::string& base64_png) {
  return text(R"(<img alt="" src="data:image/png;base64,)", base64_png, R"(">)");
}

std::string plot(const std::vector<PlotPoint>& points, const std::vector<PlotPoint>& guide,
                 const std::vector<Tick>& ticks, std::string_view across, std::string_view up) {
  const auto x = [](double at) { return 56 + 320 * at; };
  const auto y = [](double at) { return 210 - 200 * at; };
  const auto line = [&](const std::vector<PlotPoint>& through, std::string_view style) {
    std::string list;
    for (const PlotPoint& point : through) list += text(x(point.x), ",", y(point.y), " ");
    return text(R"(<polyline fill="none" )", style, R"( points=")", list, R"("/>)");
  };
  const auto words = [](double at_x, double at_y, std::string_view anchor, std::string_view content) {
    return text(R"(<text x=")", at_x, R"(" y=")", at_y, R"(" text-anchor=")", anchor, R"(">)", content,
                "</text>");
  };
  std::string svg = R"(<svg width="400" height="255" role="img">)";
  for (const double at : {0.0, 0.25, 0.5, 0.75, 1.0})
    svg += line({{0, at}, {1, at}}, R"(stroke="#ddd")") + words(50, y(at) + 4, "end", decimal(at));
  for (const Tick& tick : ticks) svg += words(x(tick.at), 227, "middle", tick.label);
  svg += line(guide, R"(stroke="#888" stroke-dasharray="4")") +
         line(points, R"(stroke="#2878c8" stroke-width="2")");
  for (const PlotPoint& point : points)
    svg += text(R"(<circle r="3" fill="#2878c8" cx=")", x(point.x), R"(" cy=")", y(point.y), R"("/>)");
  return text(svg, words(x(0.5), 247, "middle", across), R"svg(<g transform="rotate(-90)">)svg",
              words(-y(0.5), 12, "middle", up), "</g></svg>");
}

}  // namespace nephos::html
