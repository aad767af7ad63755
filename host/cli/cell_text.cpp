#include "cli/cell_text.hpp"

#include "base/text.hpp"
#include "sql/query.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace assay {
namespace {

using tables::Value;

// A spreadsheet runs text that starts so, unless it is just a signed number.
bool looks_like_formula(std::string_view text) {
  const std::string_view start = trim(text);
  const bool is_signed = start.starts_with('+') || start.starts_with('-');
  return text.starts_with('\t') || text.starts_with('\r') || start.starts_with('=') ||
         start.starts_with('@') ||
         (is_signed && start.find_first_not_of("0123456789.", 1) != std::string_view::npos);
}

bool needs_quotes(std::string_view text) {
  const auto is_special = [](char byte) {
    return byte == ',' || byte == ';' || byte == '"' || byte == '\t' || byte == '\r' ||
           byte == '\n';
  };
  return text.empty() || text.front() == ' ' || text.back() == ' ' ||
         std::ranges::any_of(text, is_special);
}

} // namespace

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

void append_csv(std::string& line, const Value& value) {
  if (value.is_null()) {
    return;
  }
  if (value.kind == Value::Kind::integer) {
    const fmt::format_int digits(value.integer);
    line.append(digits.data(), digits.size());
    return;
  }
  const bool is_as_shown = value.kind == Value::Kind::text && is_utf8(value.text);
  const std::string spelled = is_as_shown ? std::string() : cell_text(value);
  const std::string_view text = is_as_shown ? value.text : spelled;
  // Of the numbers, only -Infinity would be taken for a formula.
  const bool is_formula =
      value.kind == Value::Kind::text ? looks_like_formula(text) : text == "-Infinity";
  const bool is_plain = !is_formula && !needs_quotes(text);
  if (is_plain) {
    line += text;
    return;
  }
  line += is_formula ? "\"'" : "\"";
  for (const char letter : text) {
    line.append(letter == '"' ? 2 : 1, letter);
  }
  line += '"';
}

} // namespace assay
