#include "tables/value.hpp"

#include <array>
#include <charconv>
#include <cmath>

namespace assay::tables {

Value Value::decimal(std::string_view digits) {
  Value value{.kind = Kind::decimal, .text = digits};
  std::from_chars(digits.begin(), digits.end(), value.real);
  return value;
}

bool is_whole(double number) { return std::abs(number) < 0x1p63 && std::trunc(number) == number; }

std::string canonical_text(const Value& value) {
  if (value.kind == Value::Kind::integer) {
    return std::to_string(value.integer);
  }
  if (value.kind != Value::Kind::real) {
    return std::string(value.text);
  }
  if (is_whole(value.real)) {
    return std::to_string(static_cast<int64_t>(value.real));
  }
  const double size = std::abs(value.real);
  const auto form =
      size >= 1e-7 && size < 1e21 ? std::chars_format::fixed : std::chars_format::scientific;
  std::array<char, 48> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), value.real, form).ptr};
}

std::string_view type_name(ColumnType type) {
  constexpr std::array<std::string_view, 10> names{"empty", "boolean",  "integer", "real",
                                                   "date",  "datetime", "time",    "duration",
                                                   "json",  "text"};
  return names.at(static_cast<size_t>(type));
}

} // namespace assay::tables
