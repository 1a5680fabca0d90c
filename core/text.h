// Messages and numbers as text, the same in every locale.
#pragma once

#include <charconv>
#include <locale>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace nephos {

template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream stream;
  stream.imbue(std::locale::classic());
  (stream << ... << parts);
  return stream.str();
}

// Every error is one line that names its cause.
template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throw std::runtime_error(text(parts...));
}

template <class T>
void require_between(std::string_view what, T value, T low, T high) {
  if (!(value >= low && value <= high)) fail(what, " must be between ", low, " and ", high, ", not ", value);
}

// Nothing unless the whole of `word` is a number that T holds.
template <class T>
std::optional<T> parse_number(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc() || end != word.data() + word.size()) return std::nullopt;
  return value;
}

// The shortest text that reads back as the same number.
template <class T>
std::string exact_text(T value) {
  std::string digits(32, '\0');
  digits.resize(std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr - digits.data());
  return digits;
}

// The first few, for a message.
inline std::string listed(const std::vector<std::string>& names) {
  constexpr size_t kShown = 10;
  std::string list;
  for (size_t i = 0; i < names.size() && i < kShown; ++i) list += text(i > 0 ? ", '" : "'", names[i], "'");
  return names.size() > kShown ? text(list, " and ", names.size() - kShown, " more") : list;
}

// ASCII only.
inline std::string lower_case(std::string_view word) {
  std::string lower(word);
  for (char& letter : lower) letter = letter >= 'A' && letter <= 'Z' ? char(letter - 'A' + 'a') : letter;
  return lower;
}

// For a field or a variable: with `_` for all but letters and digits, and whatever lies beyond ASCII.
inline std::string identifier(std::string name) {
  for (char& letter : name)
    letter = letter & 0x80 || std::isalnum(letter, std::locale::classic()) ? letter : '_';
  return name;
}

inline std::vector<std::string_view> split(std::string_view whole, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end = 0; end != std::string_view::npos; whole.remove_prefix(end + 1)) {
    end = whole.find(separator);
    parts.push_back(whole.substr(0, end));
  }
  return parts;
}

}  // namespace nephos
