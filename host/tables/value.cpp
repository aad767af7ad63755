#include "tables/value.hpp"

#include <array>
#include <charconv>
#include <cmath>

namespace assay::tables {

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
  constexpr std::array<std::string_view, 7> names{"empty", "boolean",  "integer", "real",
                                                  "date",  "datetime", "text"};
  return names.at(static_cast<size_t>(type));
}

ColumnType type_named(std::string_view name) {
  auto type = ColumnType::empty;
  while (type != ColumnType::text && type_name(type) != name) {
    type = static_cast<ColumnType>(static_cast<int>(type) + 1);
  }
  return type;
}

} // namespace assay::tables
