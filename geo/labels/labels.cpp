#include <locale>
#include <set>

#include "core/pnn/model.h"
#include "geo/labels/label_files.h"
#include "geo/vector/layers.h"

namespace nephos {
namespace {

std::wstring folded(const std::string& name) {
  static const std::locale unicode("C.UTF-8");
  const std::unique_ptr<wchar_t, decltype(&VSIFree)> wide(
      CPLRecodeToWChar(name.c_str(), CPL_ENC_UTF8, CPL_ENC_UCS2), VSIFree);
  std::wstring letters(wide.get());
  for (wchar_t& letter : letters) letter = std::tolower(letter, unicode);
  return letters;
}

// Names that differ only in letter case take the spelling that is known already, or else the commonest.
void unify_spellings(const std::vector<Shape*>& shapes, const Labels& labels, const Log& log) {
  std::map<std::string, size_t> uses;
  for (const Shape* shape : shapes) ++uses[shape->value];
  for (const auto& [name, code] : labels.text_codes) uses[name] = SIZE_MAX;
  std::map<std::wstring, std::string> chosen;
  for (const auto& [name, count] : uses) {
    std::string& best = chosen.try_emplace(folded(name), name).first->second;
    if (count > uses[best]) best = name;
  }
  std::map<std::string, std::string> corrected;
  for (const auto& [name, count] : uses) {
    if ((corrected[name] = chosen[folded(name)]) != name)
      log.warning(text("Class '", name, "' is taken for '", corrected[name], "'"));
  }
  for (Shape* shape : shapes) shape->value = corrected[shape->value];
}

// Gives codes to the values that have none yet.
void number_classes(const std::vector<Shape*>& shapes, bool beside_rasters, Labels& labels, const Log& log) {
  std::set<std::string> values;
  for (const Shape* shape : shapes) values.insert(shape->value);
  if (values.size() > kMaxClasses)
    fail("The labels have ", values.size(), " classes, and the limit is ", kMaxClasses,
         ": is -field the right one?");
  const auto is_number = [](const std::string& value) { return parse_number<double>(value).has_value(); };
  const bool numeric = labels.text_codes.empty() && std::ranges::all_of(values, is_number);
  if (!numeric && beside_rasters)
    fail("Text classes cannot be matched with the codes of class rasters: use one kind");
  const auto word = std::ranges::find_if_not(values, is_number);
  if (word != values.end() && std::ranges::any_of(values, is_number))
    log.warning(text("Class '", *word, "' is no number, so all classes count as text, and get new codes"));

  std::map<std::string, int> codes;
  for (const std::string& value : values) {
    const int next = labels.names.empty() ? 1 : labels.names.rbegin()->first + 1;
    const double code = numeric ? parse_number<double>(value).value_or(0)
                                : labels.text_codes.try_emplace(value, next).first->second;
    if (!(code >= 0 && code <= kMaxClassCode && code == std::floor(code))) {
      fail("A class code must be a whole number from 0 to ", kMaxClassCode, ", not ", value);
    }
    codes[value] = int(code);
    labels.names.emplace(int(code), numeric ? text(int(code)) : value);
  }
  for (Shape* shape : shapes) shape->code = codes.at(shape->value);
}

}  // namespace

Labels read_labels(const std::vector<std::string>& paths, const std::string& field, const std::string& layer,
                   const Log& log, const Labels& known) {
  Labels labels{{}, known.names, known.text_codes};
  std::vector<Shape*> shapes;
  bool rasters = false;
  for (const std::string& path : paths) {
    const auto dataset = open_vectors(path, GDAL_OF_RASTER);
    if (dataset->GetLayerCount() > 0) {
      const auto vectors = std::make_shared<VectorLabels>(*dataset, field, layer, log);
      for (Shape& shape : vectors->shapes) shapes.push_back(&shape);
      labels.files.push_back(vectors);
    } else {
      labels.files.push_back(std::make_shared<RasterLabels>(*dataset, labels.names));
      rasters = true;
    }
    labels.files.back()->files = files_of(*dataset);
    labels.files.back()->files.push_back(path);
  }
  unify_spellings(shapes, labels, log);
  number_classes(shapes, rasters, labels, log);
  return labels;
}

}  // namespace nephos
