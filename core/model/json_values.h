// Strict reading and compact writing of the values in a model file.
#pragma once

#include <nlohmann/json.hpp>

#include "core/text.h"

namespace nephos::model_file {

using Json = nlohmann::ordered_json;

// The library's own conversion would truncate 2.7 and wrap 2^32.
inline int whole(const Json& value, std::string_view what) {
  if (!value.is_number_integer() || value.get<int64_t>() != value.get<int>())
    fail("'", what, "' is not a whole number");
  return value.get<int>();
}

inline int whole_at(const Json& object, const char* key) { return whole(object.at(key), key); }

inline const Json& list(const Json& object, const char* key) {
  const Json& value = object.at(key);
  if (!value.is_array()) fail("'", key, "' is not a list");
  return value;
}

template <class T>
std::vector<T> rows_from(const Json& rows, size_t width, std::string_view what) {
  std::vector<T> values;
  for (const Json& row : rows) {
    if (!row.is_array() || row.size() != width) fail(what, " does not have ", width, " values");
    for (const Json& value : row) values.push_back(T(value.get<double>()));
  }
  return values;
}

template <class T>
Json to_rows(const std::vector<T>& values, int width) {
  Json rows = Json::array();
  for (auto row = values.begin(); row != values.end(); row += width)
    rows.push_back(std::vector<T>(row, row + width));
  return rows;
}

}  // namespace nephos::model_file
