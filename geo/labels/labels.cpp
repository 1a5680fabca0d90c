#include <set>

#include "core/model/model.h"
#include "geo/labels/label_files.h"
#include "geo/names.h"
#include "geo/vector/layers.h"

namespace nephos {
namespace {

// Names that differ only in letter case, white space or Unicode form take the spelling that is known already,
// or else the commonest.
void unify_spellings(const std::vector<Shape*>& shapes, const Labels& labels, const Log& log) {
  std::map<std::string, size_t> uses;
  for (const Shape* shape : shapes) ++uses[shape->value];
  for (const auto& [name, code] : labels.text_codes) uses[name] = SIZE_MAX;
  for (const auto& [code, name] : labels.names) uses[name] = SIZE_MAX;
  std::map<std::string, std::string> chosen;
  for (const auto& [name, count] : uses) {
    std::string& best = chosen.try_emplace(comparable_name(name), name).first->second;
    if (count > uses[best]) best = name;
  }
  std::map<std::string, std::string> corrected;
  for (const auto& [name, count] : uses) {
    if ((corrected[name] = chosen[comparable_name(name)]) != name)
      log.warning(text("Class '", name, "' is taken for '", corrected[name], "'"));
  }
  for (Shape* shape : shapes) shape->value = corrected[shape->value];
}

// Beside classes that came with codes, a text stands for the one of that name. Numbering it anew would make
// one class two.
void match_with_codes(const std::set<std::string>& values, Labels& labels) {
  if (!labels.has_rasters && (labels.names.empty() || !labels.text_codes.empty())) return;
  for (const auto& [code, name] : labels.names) labels.text_codes.emplace(name, code);
  const auto unknown = std::ranges::find_if_not(
      values, [&](const std::string& value) { return labels.text_codes.contains(value); });
  if (unknown != values.end())
    fail("Text classes cannot be matched with codes that lack their names, such as '", *unknown,
         "': use one kind in all labels");
}

// Gives codes to the values that have none yet.
void number_classes(const std::vector<Shape*>& shapes, Labels& labels, const Log& log) {
  std::set<std::string> values;
  for (const Shape* shape : shapes) values.insert(shape->value);
  if (values.size() > kMaxClasses)
    fail("The labels have ", values.size(), " classes, and the limit is ", kMaxClasses,
         ": is -field the right one?");
  const auto is_number = [](const std::string& value) { return parse_number<double>(value).has_value(); };
  const bool numeric = labels.text_codes.empty() && std::ranges::all_of(values, is_number);
  if (!numeric) match_with_codes(values, labels);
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

void add_name(int code, const std::string& name, const std::string& file, std::map<int, std::string>& names) {
  std::string& known = names.try_emplace(code, name).first->second;
  if (known == text(code)) known = name;  // a code in place of a name is none
  if (comparable_name(known) != comparable_name(name) && name != text(code))
    fail("Code ", code, " is '", name, "' in ", file, ", but '", known, "' in other labels");
}

}  // namespace

Labels read_labels(const std::vector<std::string>& paths, const std::string& field, const std::string& layer,
                   const Log& log, const Labels& known) {
  Labels labels{{}, known.names, known.text_codes, known.has_rasters};
  std::vector<Shape*> shapes;
  for (const std::string& path : paths) {
    if (const auto dataset = open_vectors(path, true)) {
      const auto vectors = std::make_shared<VectorLabels>(*dataset, field, layer, log);
      for (Shape& shape : vectors->shapes) shapes.push_back(&shape);
      labels.files.push_back(vectors);
    } else {
      std::map<int, std::string> own;
      labels.files.push_back(std::make_shared<RasterLabels>(path, own));
      if (own.empty() && !known.text_codes.empty())
        fail("The codes of ", path,
             " cannot be matched with the text classes of the training labels: use one kind");
      for (const auto& [code, name] : own) add_name(code, name, path, labels.names);
      labels.has_rasters = true;
    }
    labels.files.back()->name = path;
    labels.files.back()->files.push_back(path);
  }
  unify_spellings(shapes, labels, log);
  if (!shapes.empty()) number_classes(shapes, labels, log);
  return labels;
}

}  // namespace nephos
