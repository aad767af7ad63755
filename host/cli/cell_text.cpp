#include "cli/cell_text.hpp"

#include "base/text.hpp"
#include "sql/query.hpp"

#include <assay/values/csv_field.hpp>
#include <fmt/format.h>

#include <cmath>

namespace assay {

using tables::Value;

std::string cell_text(const Value& value) {
  switch (value.kind) {
  case Value::Kind::integer:
    return std::to_string(value.integer);
  case Value::Kind::real:
    return std::isfinite(value.real) ? Json(value.real).text()
                                     : sql::cell_json(value, {})["real"].text();
  case Value::Kind::blob:
    return fmt::format("x'{}'", to_hex(value.text));
  default:
    return as_utf8(value.text);
  }
}

bool append_csv(std::string& line, const Value& value, bool is_exact) {
  if (value.kind == Value::Kind::integer) {
    const fmt::format_int digits(value.integer);
    line.append(digits.data(), digits.size());
  }
  if (value.is_null() || value.kind == Value::Kind::integer) {
    return false;
  }
  const bool is_as_shown = value.kind == Value::Kind::text && is_utf8(value.text);
  const std::string spelled = is_as_shown ? std::string() : cell_text(value);
  const std::string_view text = is_as_shown ? value.text : spelled;
  // Of the numbers, only -Infinity would be taken for a formula.
  const bool guards =
      !is_exact &&
      (value.kind == Value::Kind::text ? values::looks_like_formula(text) : text == "-Infinity");
  values::append_csv_field(line, text, guards);
  return guards;
}

} // namespace assay
