#include <assay/grid/number_format.hpp>
#include <assay/values/ascii.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace assay::grid {
namespace {

using values::is_digit;
constexpr size_t npos = std::string_view::npos;

// The first section of a format in lower case, without literals, colours, locales and conditions.
// An elapsed time, such as [h], leaves its bracket.
std::string placeholders(std::string_view code) {
  std::string kept;
  for (size_t index = 0; index < code.size() && code[index] != ';'; ++index) {
    const char byte = code[index];
    if (byte == '\\' || byte == '_' || byte == '*') {
      ++index;
    } else if (byte == '"' || byte == '[') {
      const size_t end = std::min(code.find(byte == '"' ? '"' : ']', index + 1), code.size());
      if (byte == '[' && end > index + 1 && code.find_first_not_of("hmsHMS", index + 1) == end) {
        kept += '[';
      }
      index = end;
    } else {
      kept += values::to_lower(byte);
    }
  }
  return kept;
}

Kind kind_of_built_in(uint32_t format_id) {
  struct Range {
    uint32_t first;
    uint32_t last;
    Kind kind;
  };
  // Those from 27 to 36 and from 50 up are East Asian and Thai.
  constexpr Range ranges[] = {
      {14, 17, Kind::date},          {18, 21, Kind::time},     {22, 22, Kind::date_and_time},
      {27, 31, Kind::date},          {32, 33, Kind::time},     {34, 36, Kind::date},
      {45, 45, Kind::time},          {46, 46, Kind::duration}, {47, 47, Kind::time},
      {50, 58, Kind::date},          {71, 74, Kind::date},     {75, 76, Kind::time},
      {77, 77, Kind::date_and_time}, {78, 78, Kind::time},     {79, 79, Kind::duration},
      {80, 80, Kind::time},          {81, 81, Kind::date}};
  for (const Range& range : ranges) {
    if (format_id >= range.first && format_id <= range.last) {
      return range.kind;
    }
  }
  return Kind::number;
}

Kind kind_of_code(std::string_view format_code) {
  const std::string kept = placeholders(format_code);
  const auto has = [&](const char* any) { return kept.find_first_of(any) != std::string::npos; };
  if (has("[")) {
    return Kind::duration;
  }
  // Digits come in a date only as fractions of a second, so these letters are an unquoted unit.
  const size_t digit = kept.find_first_of("0#?");
  const bool is_fraction = digit > 1 && digit != npos && kept[digit] == '0' &&
                           kept[digit - 2] == 's' &&
                           (kept[digit - 1] == '.' || kept[digit - 1] == ',');
  if ((digit != npos && !is_fraction) || kept.find("general") != npos || kept == "standard") {
    return Kind::number;
  }
  if (has("hs")) {
    return has("dy") ? Kind::date_and_time : Kind::time;
  }
  return has("dmy") ? Kind::date : Kind::number;
}

// Zeros, perhaps parted by dashes or spaces.
std::string code_digits_in(std::string_view code) {
  std::string digits(code.substr(0, code.find(';')));
  std::erase_if(digits, [](char byte) { return byte == '\\' || byte == '"'; });
  const bool is_code = digits.size() > 1 && digits.starts_with('0') && digits.ends_with('0') &&
                       digits.find_first_not_of("0- ") == npos;
  return is_code ? digits : "";
}

// Digits fill the pattern's zeros from the right, and those left over go before it.
std::string shown_as(std::string pattern, std::string_view digits) {
  for (size_t place = pattern.size(); place-- > 0 && !digits.empty();) {
    if (pattern[place] == '0') {
      pattern[place] = digits.back();
      digits.remove_suffix(1);
    }
  }
  return pattern.insert(0, digits);
}

} // namespace

NumberFormat NumberFormat::built_in(uint32_t id) {
  NumberFormat format;
  format.kind_ = kind_of_built_in(id);
  return format;
}

NumberFormat NumberFormat::from_code(std::string_view code) {
  NumberFormat format;
  format.kind_ = kind_of_code(code);
  format.code_digits_ = code_digits_in(code);
  return format;
}

std::optional<Kind> NumberFormat::settle_other(SheetWriter& writer) const {
  std::string_view number = values::trim(writer.value());
  number.remove_prefix(number.starts_with('+') ? 1 : 0);
  double real = 0;
  const auto [end, error] = std::from_chars(number.begin(), number.end(), real);
  if (error != std::errc{} || end != number.end()) {
    return std::nullopt;
  }
  if (!std::isfinite(real)) {
    writer.set_value("#NUM!");
    return Kind::error;
  }
  if (!code_digits_.empty() && real >= 0 && real < 1e18 && real == std::trunc(real)) {
    const bool is_bare = std::ranges::all_of(number, is_digit);
    writer.set_value(
        shown_as(code_digits_, is_bare ? std::string(number) : std::to_string(std::llround(real))));
    return Kind::text;
  }
  if (number.size() < writer.value().size()) {
    writer.set_value(std::string(number));
  }
  return kind_ == Kind::number ? Kind::long_number : kind_;
}

bool NumberFormat::is_plain_number(std::string_view text) {
  // Any 15 digits come back from a double unchanged.
  constexpr size_t longest_decimal = 16;
  constexpr size_t longest_integer = 20;
  text.remove_prefix(text.starts_with('-') ? 1 : 0);
  const auto point = std::find_if_not(text.begin(), text.end(), is_digit);
  if (point == text.begin() || (text[0] == '0' && point != text.begin() + 1)) {
    return false;
  }
  if (point == text.end()) {
    return text.size() <= longest_integer;
  }
  return *point == '.' && text.size() <= longest_decimal && text.back() > '0' &&
         std::all_of(point + 1, text.end(), is_digit) && point + 1 != text.end();
}

} // namespace assay::grid
