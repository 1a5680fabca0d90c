#include <algorithm>
#include <numeric>

#include "core/accuracy/area_unit.h"
#include "core/accuracy/map_assessment.h"
#include "core/text.h"

namespace nephos {
namespace {

using namespace html;
using enum MapAssessment::Reference;

std::string percent(double share, int decimals = 1) { return grouped(100 * share, decimals); }

std::string area_bar(const MapClass& each, double mapped, const Estimate& share, double largest) {
  const auto x = [&](double at) { return 1 + 238 * std::max(at, 0.0) / largest; };
  return text(R"(<svg width="240" height="22" role="img"><rect x="1" y="1" height="5" fill="#aaa" width=")",
              x(mapped) - 1, R"("/><rect x="1" y="8" height="12" stroke="#888" fill=")", hex(each.colour),
              R"(" width=")", x(share.value) - 1, R"("/><path stroke="#000" stroke-width="1.5" d="M)",
              x(share.value - share.margin), " 10v8m0-4H", x(share.value + share.margin),
              R"(m0-4v8"/></svg>)");
}

std::string areas(const MapAssessment& found) {
  const AreaUnit unit(found.area, found.in_metres);
  const bool sampled = found.reference != kCensus;
  double largest = std::ranges::max(found.mapped_areas) / found.area;
  for (const Accuracy::Class& each : found.accuracy.classes)
    largest = std::max(largest, each.share.value + each.share.margin);
  std::string html = text(
      "<h2>Areas</h2><p>The mapped area (grey) counts the map's pixels, errors included. The corrected area "
      "(in colour) "
      "is what the reference says the class covers",
      found.probability_sample.value_or(false) ? ", and is the one to quote" : "", ". Both are in ",
      unit.name, found.in_metres ? " on the ground" : "",
      R"(.</p><table><tr><th class="text">Class<th>Mapped<th>Corrected)", sampled ? "<th>± at 95%" : "",
      "<th>Share, %<th>");
  for (size_t c = 0; c < found.classes.size(); ++c) {
    const Estimate& share = found.accuracy.classes[c].share;
    html += text("\n", R"(<tr><td class="text">)", label(found.classes[c]), "<td>",
                 unit(found.mapped_areas[c]), "<td><b>", unit(share.value * found.area), "</b>",
                 sampled ? "<td>" + (share.margin > 0 ? unit(share.margin * found.area) : "*") : "", "<td>",
                 percent(share.value), "<td>",
                 area_bar(found.classes[c], found.mapped_areas[c] / found.area, share, largest));
  }
  const bool faultless =
      std::ranges::any_of(found.accuracy.classes, [](const auto& each) { return each.share.margin == 0; });
  return text(
      html, R"(<tr><th class="text">Total<td>)",
      unit(std::accumulate(found.mapped_areas.begin(), found.mapped_areas.end(), 0.0)), "<td>",
      unit(found.area), sampled ? "<td>" : "", "<td>100.0<td></table>\n",
      sampled && faultless
          ? "<p>* The sample gives no margin, as when it shows no error in the class. The area is not exact: "
            "the intervals below tell how much may be wrong.</p>\n"
          : "");
}

std::string accuracies(const MapAssessment& found) {
  const bool sampled = found.reference != kCensus;
  const auto cells = [&](const std::optional<Estimate>& each) {
    const std::string interval = each ? text(percent(each->low), " to ", percent(each->high)) : "";
    return text("<td><b>", each ? percent(each->value) : "–", "</b>", sampled ? "<td>" + interval : "");
  };
  const char* interval = sampled ? "<th>95% interval" : "";
  std::string html = text(
      "<h2>Accuracy by class</h2><p>The user's accuracy is how much of what the map shows as a class is that "
      "class. The "
      "producer's accuracy is how much of the class on the ground the map shows as such.</p>",
      R"(<table><tr><th class="text">Class<th>User's, %)", interval, "<th>Producer's, %", interval);
  for (size_t c = 0; c < found.classes.size(); ++c) {
    html += text("\n", R"(<tr><td class="text">)", label(found.classes[c]),
                 cells(found.accuracy.classes[c].users), cells(found.accuracy.classes[c].producers));
  }
  return html + "</table>\n";
}

// Gives the contents of each cell that something fell in.
template <class Cell>
std::string matrix(const MapAssessment& found, Cell cell) {
  constexpr size_t kMostNamesAcross = 7;
  const size_t classes = found.classes.size();
  const bool named = classes <= kMostNamesAcross;
  std::string html = R"(<div class="wide"><table class="matrix"><tr><th class="text">Map \ Reference)";
  for (const MapClass& each : found.classes)
    html += text("<th>", named ? escaped(each.name) : text(each.code));
  for (size_t i = 0; i < classes; ++i) {
    html += text("\n", R"(<tr><th class="text">)", label(found.classes[i]),
                 named ? "" : text(" <small>", found.classes[i].code, "</small>"));
    const double row = std::accumulate(found.counts[i].begin(), found.counts[i].end(), 0.0);
    for (size_t j = 0; j < classes; ++j) {
      html += found.counts[i][j] == 0
                  ? "<td>"
                  : text(R"(<td style="background:rgba()", i == j ? "40,120,200," : "230,120,30,",
                         decimal(0.06 + 0.4 * double(found.counts[i][j]) / row), ")\">", cell(i, j));
    }
  }
  return html + "</table></div>\n";
}

std::string matrices(const MapAssessment& found) {
  const bool sampled = found.reference != kCensus;
  const auto share = [&](size_t i, size_t j) {
    const Estimate& cell = found.accuracy.matrix[i][j];
    return text(percent(cell.value, 2),
                sampled ? text(" <small>± ", percent(cell.margin, 2), "</small>") : "");
  };
  return text(
      "<h2>Error matrix</h2><p>In percent of the whole area. Rows are the map's classes, and columns the "
      "reference's.</p>",
      matrix(found, share), "<p>The ", found.reference == kPoints ? "points" : "pixels", " behind it:</p>",
      matrix(found, [&](size_t i, size_t j) { return grouped(double(found.counts[i][j])); }));
}

std::string method(const MapAssessment& found) {
  if (found.reference == kCensus)
    return "<h2>Method</h2><p>Each pixel of the map is compared with the reference class at its centre, and "
           "weighted by "
           "its area. The reference is taken to be right.</p>\n";
  return text(
      "<h2>Method</h2><p>The estimators are those of Olofsson and others, “Good practices for estimating "
      "area and "
      "assessing accuracy of land change”, Remote Sensing of Environment 148 (2014)",
      found.other_strata
          ? ", as Stehman extended them to strata other than the map's classes in the International "
            "Journal of Remote Sensing 35 (2014)"
          : "",
      found.reference == kPolygons ? ", with the variance of a sample of clusters" : "",
      ". Margins are 1.96 standard errors, and the intervals of accuracies are Wilson's.</p><p>They allow "
      "for the "
      "chance of sampling only: the reference is taken to be right. Patches of a rare class within a common "
      "one are "
      "easily missed by a sample, so a rare class can be larger, and its producer's accuracy lower, than its "
      "interval "
      "says.</p>\n");
}

}  // namespace

std::string to_html(const MapAssessment& assessment) {
  return page(
      "Map accuracy and areas",
      text("<p>Of <b>", escaped(assessment.map_name), "</b>",
           assessment.time.empty() ? "" : " (" + assessment.time + ")", ", against <b>",
           escaped(assessment.reference_name), R"(</b>.</p><p class="lead">)", assessment.headline(),
           ".</p><p>", escaped(assessment.method()), ".</p>\n", warnings(assessment.warnings),
           R"(<div class="overview">)", picture(assessment.picture), "</div>", legend(assessment.classes),
           areas(assessment), accuracies(assessment), matrices(assessment), method(assessment)));
}

}  // namespace nephos
