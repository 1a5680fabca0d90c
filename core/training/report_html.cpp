#include <algorithm>
#include <cmath>
#include <iomanip>

#include "core/html.h"
#include "core/text.h"
#include "core/training/report.h"

namespace nephos {
namespace {

using namespace html;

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
  const bool committee = training.model.committee();
  const std::string method =
      separate
          ? "None lies on ground that the model was trained on."
          : text("Each was classified without the patterns of its own ",
                 training.held == Training::Held::kScenes ? "scene"
                 : committee                              ? "area or those of its class close by"
                                                          : "area or those whose windows overlap its own",
                 !committee && report.tuned ? ", and with bandwidths that were chosen without it." : ".");
  return text(
      R"(<p class="lead">)", report.headline(), ".</p><p>These come from ", training.assessment.tested(),
      " samples, ", fewest == most ? "" : text("from ", fewest, " to "), most, " of each class tested. ",
      method, committee ? " The map is also smoothed, which these samples were not." : "",
      "</p><p><b>These figures are not the accuracy of the map.</b> They describe the labelled areas, "
      "which are usually clear cases, and give a rare class as much weight as a common one. The map can "
      "be far worse, above all at borders, in rare classes and in other scenes. To measure it, draw "
      "points with <code>SampleMap</code>, label them, and run <code>AssessMap</code>.</p>\n");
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
                 model.pattern_count(c), "<td>", decimal(report.training.assessment.precision(c)), "<td>",
                 decimal(report.training.assessment.recall(c)), R"(<td class="text">)",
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

std::string suspects(const Report& report) {
  const Model& model = report.training.model;
  if (!model.committee() || report.training.assessment.tested() == 0) return "";
  if (report.suspects.empty())
    return "<h2>Labels to check</h2><p>No labelled area looks like another class.</p>\n";
  std::string html =
      R"(<h2>Labels to check</h2><p>Trained without them, the model is sure that these are another class. Either the label is wrong, or it is the only one of its kind and needs company.</p><table><tr><th><th class="text">Labelled<th class="text">Looks like<th class="text">Image<th>Column<th>Row<th>X<th>Y)";
  for (const SuspectFacts& suspect : report.suspects) {
    const Sample& sample = suspect.found.sample;
    html += text("\n<tr><td>", picture(suspect.patches.at(0)));
    for (const int code : {sample.code, suspect.found.taken_for})
      html += text(R"(<td class="text">)", label(model.classes[model.index_of(code).value()]));
    html += text(R"(<td class="text">)", escaped(report.images[sample.image]), "<td>", sample.x, "<td>",
                 sample.y, std::setprecision(8), "<td>", suspect.x, "<td>", suspect.y);
  }
  return html + "</table>\n";
}

std::string scales(const Report& report, const Committee& committee) {
  std::string html =
      R"(<h2>Scales and bands</h2><p>One network looks at each scale. The table gives its mean recall on held-out samples, and that of the others without it.</p><table><tr><th class="text">Window<th>Weight<th>Alone<th>Without it)";
  for (size_t m = 0; m < committee.members.size(); ++m) {
    const Findings::Scale& found = report.training.findings.scales[m];
    html += text(R"(<tr><td class="text">)", name_of(committee.members[m].scale), "<td>",
                 decimal(committee.members[m].weight), "<td>", decimal(found.alone), "<td>",
                 decimal(committee.members.size() > 1 ? found.without : std::nullopt));
  }
  return html + "</table>\n";
}

std::string bands(const Report& report) {
  constexpr size_t kListed = 13;
  const Findings& findings = report.training.findings;
  const std::vector<std::string>& names = report.training.model.input.band_names;
  std::multimap<double, std::string, std::greater<>> rows{{findings.texture, "Texture"}};
  for (const auto& [band, importance] : findings.bands)
    rows.emplace(importance,
                 text("Band ", band, names[band - 1].empty() ? "" : ", ", escaped(names[band - 1])));
  while (rows.size() > kListed) rows.erase(std::prev(rows.end()));
  std::string html =
      R"(<p>When texture or a band's values are withheld, the probability of the labelled class falls by this much on average. A band that the others nearly repeat matters little.</p><table>)";
  for (const auto& [importance, name] : rows) {
    html += text(R"(<tr><td class="text">)", name, "<td>", decimal(greater(importance, 0.0)),
                 R"(<td class="text"><span class="bar" style="width:)", int(300 * greater(importance, 0.0)),
                 R"(px"></span>)");
  }
  return html + "</table>\n";
}

std::string features(const Report& report) {
  const Recipe& recipe = report.training.model.recipe;
  std::string html =
      text("<h2>Features</h2><p>As given",
           recipe.textured_bands().empty() ? "" : text(", with ", recipe.levels, " grey levels"),
           ". Bandwidths are in standard deviations: the narrower, the more a feature counts.</p>",
           R"(<table><tr><th class="text">Feature<th>Bandwidth)");
  const std::vector<double> bandwidths = report.bandwidths();
  for (size_t f = 0; f < bandwidths.size(); ++f)
    html += text(R"(<tr><td class="text"><code>)", recipe.features[f].name(), "</code><td>",
                 decimal(bandwidths[f]));
  return html + "</table>\n";
}

std::string bandwidth_plot(const std::vector<BandwidthPoint>& curve) {
  if (curve.empty()) return "";
  const auto place = [&](double factor) {
    return std::log(factor / curve.front().factor) / std::log(curve.back().factor / curve.front().factor);
  };
  std::vector<PlotPoint> recalls;
  std::vector<Tick> factors;
  for (const BandwidthPoint& point : curve) recalls.push_back({place(point.factor), point.quality.recall});
  for (const double factor : {0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0}) {
    if (std::abs(place(factor) - 0.5) < 0.501) factors.push_back({place(factor), text("×", factor)});
  }
  return "<h2>Bandwidth</h2><p>The recall if all bandwidths were scaled. The model's were tuned on these "
         "samples, so it "
         "may be kinder than the figure above.</p>" +
         plot({{{recalls}},
               {{place(1), 0}, {place(1), 1}},
               factors,
               "Bandwidths, relative to the model's",
               "Mean recall"}) +
         "\n";
}

std::string confidence_plot(const Assessment& assessment) {
  std::vector<PlotPoint> points;
  for (const Assessment::Bin& bin : assessment.calibration()) {
    if (bin.samples >= 10)
      points.push_back({bin.confidence / bin.samples, double(bin.correct) / bin.samples});
  }
  if (points.empty()) return "";
  return "<h2>Confidence</h2><p>It is honest where the points follow the diagonal.</p>" +
         plot({{{points}},
               {{0, 0}, {1, 1}},
               {{0, "0"}, {0.5, "0.5"}, {1, "1"}},
               "Confidence",
               "Share correct"}) +
         "\n";
}

std::string patches(const Report& report) {
  std::string html = "<h2>Examples</h2><p>The surroundings of some samples of each class.</p><table>";
  for (const MapClass& each : report.training.model.classes) {
    html += text("\n", R"(<tr><td class="text">)", label(each), R"(<td class="text">)");
    for (const std::string& png : report.facts.at(each.code).patches) html += picture(png);
  }
  return html + "</table>\n";
}

}  // namespace

std::string to_html(const MapPicture& map, const std::string& image, const std::vector<MapClass>& classes) {
  return text("<h2>Map</h2><p>Over ", escaped(image), ", columns ", map.window.x, " to ",
              map.window.right() - 1, " and rows ", map.window.y, " to ", map.window.bottom() - 1,
              R"(. Point at it to see the image alone.</p><div class="map">)", picture(map.image_png),
              picture(map.classes_png), "</div>", legend(classes));
}

std::string to_html(const Report& report) {
  const Training& training = report.training;
  const Committee* committee = training.model.committee();
  return page(
      "Nephos training report",
      text(summary(report), warnings(report.warnings),
           to_html(report.map, report.images[report.map.image], report.training.model.classes),
           classes(report), suspects(report), training.assessment.tested() > 0 ? confusion(report) : "",
           committee ? scales(report, *committee) + bands(report) : features(report),
           bandwidth_plot(training.curve), confidence_plot(training.assessment), patches(report),
           inputs(report)));
}

}  // namespace nephos
