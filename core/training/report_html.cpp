#include <algorithm>
#include <cmath>
#include <iomanip>

#include "core/text.h"
#include "core/training/report.h"

namespace nephos {
namespace {

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>Nephos training report</title><style>
body { font: 15px/1.45 system-ui, sans-serif; color: #222; background: #fff; max-width: 64em; margin: 2em auto; padding: 0 1em }
h2 { margin-top: 1.6em; font-size: 1.2em } p { max-width: 46em } .lead { font-size: 1.25em }
table { border-collapse: collapse } th, td { padding: .25em .7em; text-align: right; border-bottom: 1px solid #ddd }
.name { white-space: nowrap } .text { text-align: left } .wide { overflow-x: auto } .matrix td, .matrix th { padding: .2em .4em; white-space: nowrap }
.key { display: inline-block; width: .9em; height: .9em; margin-right: .4em; border: 1px solid #888; vertical-align: -.1em }
img { width: 96px; height: 96px; margin-right: 4px; image-rendering: pixelated; vertical-align: middle }
.warnings { max-width: 44em; padding: .6em 1em .6em 2em; background: #fff4e0; border-left: 4px solid #e6a01e }
svg { margin-right: 2em } svg text { font-size: 12px; fill: #444 }
</style></head><body><h1>Training report</h1>
)";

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

std::string summary(const Report& report) {
  const Training& training = report.training;
  const bool separate = training.held == Training::Held::kSeparateImages;
  if (training.assessment.tested() == 0) {
    return text(R"(<p class="lead">The accuracy is unknown, because no sample could be tested.</p><p>)",
                separate ? "Give validation labels on other ground than the training labels."
                         : "Label each class in at least two places that lie more than a window apart.",
                "</p>\n");
  }
  std::vector<int> counts;
  for (int c = 0; c < int(training.model.classes.size()); ++c) {
    if (training.assessment.tested(c) > 0) counts.push_back(training.assessment.tested(c));
  }
  const auto [fewest, most] = std::ranges::minmax(counts);
  const std::string method =
      separate
          ? "None lies on ground that the model was trained on."
          : text("Each was classified without the patterns of its own ",
                 training.held == Training::Held::kScenes ? "scene"
                                                          : "area or those whose windows overlap its own",
                 training.selected ? ", and with features that were chosen without it."
                 : report.tuned    ? ", and with bandwidths that were chosen without it."
                                   : ".");
  return text(R"(<p class="lead">)", report.headline(), ".</p><p>These come from ",
              training.assessment.tested(), " samples, ", fewest == most ? "" : text("from ", fewest, " to "),
              most, " of each class tested. ", method,
              " Pixels near the borders between classes may do worse",
              training.held == Training::Held::kAreas ? ", and so may other scenes" : "", ".</p>\n");
}

std::string warnings(const Report& report) {
  std::string items;
  for (const std::string& warning : report.warnings) items += text("<li>", escaped(warning));
  return items.empty() ? "" : text(R"(<ul class="warnings">)", items, "</ul>\n");
}

std::string inputs(const Report& report) {
  std::string html = "<h2>Inputs</h2><table>";
  const auto row = [&](std::string_view heading, const std::vector<std::string>& names) {
    std::string cell;
    for (const std::string& name : names)
      cell += name.empty() ? "" : text(cell.empty() ? "" : ", ", escaped(name));
    if (!cell.empty()) html += text(R"(<tr><th class="text name">)", heading, R"(<td class="text">)", cell);
  };
  row("Images", report.images);
  row("Bands", report.training.model.input.band_names);
  row("Labels", report.labels);
  row("Validation images", report.validation_images);
  row("Validation labels", report.validation_labels);
  row("Classes dropped", report.dropped_classes);
  return html + "</table>\n";
}

std::string classes(const Report& report) {
  const Model& model = report.training.model;
  std::string html =
      R"(<h2>Classes</h2><table><tr><th>Code<th class="text">Name<th>Pixels<th>Places<th>Patterns<th>Precision<th>Recall<th class="text">Needs more labels?)";
  for (int c = 0; c < int(model.classes.size()); ++c) {
    const MapClass& each = model.classes[c];
    html += text("\n<tr><td>", each.code, R"(<td class="text">)", label(each), "<td>",
                 int64_t(report.facts.at(each.code).labelled_pixels), "<td>", report.groups(c), "<td>",
                 model.pnn().pattern_count(c), "<td>", decimal(report.training.assessment.precision(c)),
                 "<td>", decimal(report.training.assessment.recall(c)), R"(<td class="text">)",
                 escaped(report.advice(c)));
  }
  return html + "</table>\n";
}

std::string confusion(const Report& report) {
  const Assessment& assessment = report.training.assessment;
  const std::vector<MapClass>& all = report.training.model.classes;
  std::string html =
      R"(<h2>Confusion matrix</h2><p>Rows are labels; columns are the codes that their samples were given.</p><div class="wide"><table class="matrix"><tr><th><th>)";
  for (const MapClass& each : all) html += text("<th>", each.code);
  for (int c = 0; c < int(all.size()); ++c) {
    html += text("\n<tr><th>", all[c].code, R"(<th class="text">)", label(all[c]));
    for (int given = 0; given < int(all.size()); ++given) {
      const int count = assessment.confusion()[c][given];
      html += count == 0 ? "<td>"
                         : text(R"(<td style="background:rgba()", given == c ? "40,120,200," : "230,120,30,",
                                decimal(0.08 + 0.5 * count / assessment.tested(c)), ")\">", count);
    }
  }
  return html + "</table></div>\n";
}

std::string features(const Report& report) {
  const Recipe& recipe = report.training.model.recipe;
  std::string html =
      text("<h2>Features</h2><p>", report.training.selected ? "Chosen by training" : "As given",
           recipe.textured_bands().empty() ? "" : text(", with ", recipe.levels, " grey levels"),
           ". Bandwidths are in standard deviations: the narrower, the more a feature counts.</p>",
           R"(<table><tr><th class="text">Feature<th>Bandwidth)");
  const std::vector<double> bandwidths = report.bandwidths();
  for (size_t f = 0; f < bandwidths.size(); ++f)
    html += text(R"(<tr><td class="text"><code>)", recipe.features[f].name(), "</code><td>",
                 decimal(bandwidths[f]));
  return html + "</table>\n";
}

struct Point {
  double x, y;  // from 0 to 1
};
struct Tick {
  double at;
  std::string label;
};

// `guide` is a dashed line.
std::string plot(const std::vector<Point>& points, const std::vector<Point>& guide,
                 const std::vector<Tick>& ticks, std::string_view across, std::string_view up) {
  const auto x = [](double at) { return 56 + 320 * at; };
  const auto y = [](double at) { return 210 - 200 * at; };
  const auto line = [&](const std::vector<Point>& through, std::string_view style) {
    std::string list;
    for (const Point& point : through) list += text(x(point.x), ",", y(point.y), " ");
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
  for (const Point& point : points)
    svg += text(R"(<circle r="3" fill="#2878c8" cx=")", x(point.x), R"(" cy=")", y(point.y), R"("/>)");
  return text(svg, words(x(0.5), 247, "middle", across), R"svg(<g transform="rotate(-90)">)svg",
              words(-y(0.5), 12, "middle", up), "</g></svg>");
}

std::string plots(const Report& report) {
  const std::vector<BandwidthPoint>& curve = report.training.curve;
  if (curve.empty()) return "";
  const auto place = [&](double factor) {
    return std::log(factor / curve.front().factor) / std::log(curve.back().factor / curve.front().factor);
  };
  std::vector<Point> recalls, calibration;
  std::vector<Tick> factors;
  for (const BandwidthPoint& point : curve) recalls.push_back({place(point.factor), point.quality.recall});
  for (const double factor : {0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0}) {
    if (std::abs(place(factor) - 0.5) < 0.501) factors.push_back({place(factor), text("×", factor)});
  }
  for (const Assessment::Bin& bin : report.training.assessment.calibration()) {
    if (bin.samples >= 10)
      calibration.push_back({bin.confidence / bin.samples, double(bin.correct) / bin.samples});
  }
  return "<h2>Bandwidth and confidence</h2><p>Left: the recall if all bandwidths were scaled. It is for the "
         "training labels and the final features, and so may be kinder than the figure above. Right: "
         "confidence is honest where the points follow the "
         "diagonal.</p>" +
         plot(recalls, {{place(1), 0}, {place(1), 1}}, factors, "Bandwidths, relative to the model's",
              "Mean recall") +
         plot(calibration, {{0, 0}, {1, 1}}, {{0, "0"}, {0.5, "0.5"}, {1, "1"}}, "Confidence",
              "Share correct") +
         "\n";
}

std::string patches(const Report& report) {
  std::string html = "<h2>Examples</h2><p>The surroundings of some patterns of each class.</p><table>";
  for (const MapClass& each : report.training.model.classes) {
    html += text("\n", R"(<tr><td class="text">)", label(each), R"(<td class="text">)");
    for (const std::string& png : report.facts.at(each.code).patches)
      html += text(R"(<img alt="" src="data:image/png;base64,)", png, R"(">)");
  }
  return html + "</table>\n";
}

}  // namespace

std::string to_html(const Report& report) {
  return text(kHead, summary(report), warnings(report), classes(report),
              report.training.assessment.tested() > 0 ? confusion(report) : "", features(report),
              plots(report), patches(report), inputs(report), "</body></html>\n");
}

}  // namespace nephos
