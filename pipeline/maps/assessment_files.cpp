#include "pipeline/maps/assessment_files.h"

#include "core/text.h"
#include "geo/vector/vector_file.h"

namespace nephos {
namespace {

std::vector<VectorFile::Column> columns_of(const MapAssessment& assessment) {
  std::vector<VectorFile::Column> columns{{"class", OFTInteger}, {"name", OFTString}};
  for (const char* name : {"mapped_area", "area", "area_margin", "users_accuracy", "users_low", "users_high",
                           "producers_accuracy", "producers_low", "producers_high"})
    columns.push_back({name, OFTReal});
  for (const MapClass& each : assessment.classes) columns.push_back({text("reference_", each.code), OFTReal});
  return columns;
}

// A row for each class, and one for all, whose two accuracies are the overall one.
void write_rows(const MapAssessment& assessment, VectorFile& table) {
  const Accuracy& accuracy = assessment.accuracy;
  const auto write = [&](FieldValue code, const std::string& name, double mapped,
                         const Accuracy::Class& found, const std::vector<Estimate>& shares) {
    std::vector<FieldValue> row{std::move(code), name, mapped, found.share.value * assessment.area,
                                found.share.margin * assessment.area};
    for (const std::optional<Estimate>& each : {found.users, found.producers}) {
      each ? void(row.insert(row.end(), {each->value, each->low, each->high})) : row.resize(row.size() + 3);
    }
    for (const Estimate& share : shares) row.emplace_back(share.value);
    table.write({}, row);
  };
  std::vector<Estimate> columns;
  for (size_t c = 0; c < assessment.classes.size(); ++c) {
    const MapClass& each = assessment.classes[c];
    write(int64_t{each.code}, each.name, assessment.mapped_areas[c], accuracy.classes[c], accuracy.matrix[c]);
    columns.push_back(accuracy.classes[c].share);
  }
  write({}, "Overall", assessment.area, {{1, 0, 1, 1}, accuracy.overall, accuracy.overall}, columns);
}

}  // namespace

void write_assessment(const MapAssessment& assessment, const std::string& page, const std::string& figures,
                      const std::string& table, const std::vector<std::string>& inputs) {
  std::optional<StagedFile> html, json;
  std::optional<VectorFile> rows;
  std::vector<const StagedFile*> files;
  if (!page.empty()) html.emplace(page).write(to_html(assessment)), files.push_back(&*html);
  if (!figures.empty()) json.emplace(figures).write(to_json(assessment)), files.push_back(&*json);
  if (!table.empty()) {
    write_rows(assessment, rows.emplace(table, "", std::vector<std::string>{"accuracy"}, wkbNone,
                                        columns_of(assessment)));
    files.push_back(&rows->close());
  }
  commit_together(files, inputs);
}

}  // namespace nephos
