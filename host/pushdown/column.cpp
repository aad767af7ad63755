#include "pushdown/column.hpp"

#include "base/text.hpp"
#include "schema/decimal.hpp"

#include <assay/spelling.hpp>

#include <fmt/ranges.h>

#include <algorithm>

namespace assay::pushdown {
namespace {

using Kind = sdk::DataType::Kind;
using Type = ServerColumn::Type;

std::string joined(std::vector<std::string> conditions, const char* word, const char* neutral,
                   const char* decisive) {
  std::erase(conditions, neutral);
  if (conditions.empty() || contains(conditions, decisive)) {
    return conditions.empty() ? neutral : decisive;
  }
  return conditions.size() == 1 ? conditions.front() : '(' + join(conditions, word) + ')';
}

Type type_of(const tables::ColumnName& column) {
  if (!column.stored_type) {
    return Type::decimal;
  }
  switch (column.stored_type->kind) {
  case Kind::boolean:
    return Type::boolean;
  case Kind::integer:
  case Kind::unsigned_integer:
    return Type::integer;
  case Kind::decimal:
    return Type::decimal;
  case Kind::real:
    return Type::real;
  case Kind::date:
    return Type::date;
  case Kind::timestamp:
    return Type::timestamp;
  case Kind::json:
    return Type::json;
  default:
    return Type::text;
  }
}

// The first word of its declared type, as `char` for char(3).
std::string type_word(const tables::Declaration& declared) {
  const std::string type = ascii_lower(declared.type);
  return type.substr(0, type.find_first_of("( "));
}

bool is_single_precision(const ServerColumn& column) {
  return column.type == Type::real && column.outline->stored_type->width == sizeof(float);
}

} // namespace

std::string all_of(const std::vector<std::string>& conditions) {
  return joined(conditions, " AND ", always, never);
}

std::string any_of(const std::vector<std::string>& conditions) {
  return joined(conditions, " OR ", never, always);
}

std::string is_among(const std::string& value, const std::vector<std::string>& literals) {
  return literals.empty() ? never : fmt::format("{} IN ({})", value, join(literals, ", "));
}

std::string only_if(const std::string& condition, const std::string& value) {
  return condition == always ? value : fmt::format("CASE WHEN {} THEN {} END", condition, value);
}

std::string count_if(const std::string& condition) {
  return condition == never ? "0" : fmt::format("count({})", only_if(condition, "1"));
}

std::optional<std::string> plain_digits(std::string_view number) {
  constexpr size_t longest = 30;
  std::string digits(number);
  if (digits.find_first_not_of("-.0123456789") != std::string::npos) {
    const double nearest = schema::nearest_double(number);
    digits.resize(longest);
    const auto [end, error] = std::to_chars(digits.data(), digits.data() + digits.size(), nearest,
                                            std::chars_format::fixed);
    digits.resize(end - digits.data());
    if (!std::isfinite(nearest) || error != std::errc() ||
        schema::Decimal(digits) != schema::Decimal(number)) {
      return std::nullopt;
    }
  }
  return digits.size() <= longest ? std::optional(digits) : std::nullopt;
}

std::optional<std::string> text_literal(std::string_view text) {
  return is_utf8(text) && text.find('\0') == std::string_view::npos
             ? std::optional(servers::quoted_text(text))
             : std::nullopt;
}

std::optional<std::string> moment_literal(const values::Moment& moment) {
  constexpr int64_t thousand = 1000;
  const int64_t ticks = moment.seconds * thousand * thousand + moment.nanoseconds / thousand;
  std::string text;
  sdk::spell({.kind = Kind::timestamp, .width = 8, .scale = 6}, sdk::bytes_of(ticks), text);
  if (moment.nanoseconds % thousand != 0 || !values::iso_datetime(text)) {
    return std::nullopt;
  }
  std::ranges::replace(text, 'T', ' ');
  return moment.is_midnight() ? fmt::format("DATE '{}'", text.substr(0, text.find(' ')))
                              : fmt::format("TIMESTAMP '{}'", text);
}

std::vector<Datum> aggregate(const Link& link, const std::string& from,
                             const std::vector<std::string>& aggregates) {
  constexpr size_t most_at_once = 400;
  std::vector<Datum> found;
  while (found.size() < aggregates.size()) {
    const auto some = std::span(aggregates).subspan(found.size());
    const size_t count = std::min(some.size(), most_at_once);
    // The count makes it one row, even if the others are constants.
    std::vector<Datum> row = link.only_row(
        fmt::format("SELECT {}, count(*) FROM {}", fmt::join(some.first(count), ", "), from));
    row.resize(count);
    found.insert(found.end(), row.begin(), row.end());
  }
  return found;
}

ServerColumn::ServerColumn(const servers::SqlDialect& its_dialect, const tables::ColumnName& column)
    : dialect(&its_dialect), outline(&column), type(type_of(column)),
      value(servers::quoted_name(column.declared.value().name)) {
  if (type == Type::boolean) {
    value = fmt::format("CASE WHEN {0} THEN 'true' WHEN NOT {0} THEN 'false' END", value);
  } else if (is_text()) {
    const std::string own = "text_" + type_word(column.declared.value());
    value = its_dialect.write(its_dialect.has(own) ? own : "text",
                              {its_dialect.selected(column.declared->name, column.stored_type)});
  } else if (type == Type::timestamp && column.stored_type.value().is_utc) {
    value = fmt::format("({} AT TIME ZONE 'UTC')", value);
  }
}

std::string ServerColumn::is_ordinary() const {
  if (is_moment()) {
    return fmt::format("({0} >= DATE '0001-01-01' AND {0} <= DATE '9999-12-31')", value);
  }
  // Where NaN has an order, it is above all numbers. Squares of these can still be summed.
  return type == Type::decimal || type == Type::real ? value + " BETWEEN -1e140 AND 1e140" : always;
}

std::string ServerColumn::text() const {
  return is_text() ? value : type == Type::integer ? dialect->write("text", {value}) : "";
}

std::string ServerColumn::measure() const {
  // A float stands for its shortest digits.
  return is_single_precision(*this)
             ? fmt::format("CAST({} AS DOUBLE PRECISION)", dialect->write("text", {value}))
             : value;
}

bool ServerColumn::is_hidden() const {
  return is_masked() || outline->stored_type.value_or(sdk::DataType{}).kind == Kind::binary;
}

std::string ServerColumn::identity() const {
  return outline->stored_type ? value : dialect->write("text", {value});
}

std::string ServerColumn::matches(std::string_view pattern) const {
  const auto literal = text_literal(pattern);
  return literal && dialect->has("matches") && !text().empty()
             ? dialect->write("matches", {text(), *literal})
             : never;
}

std::optional<std::string> ServerColumn::number_literal(std::string_view number) const {
  auto digits = plain_digits(number);
  if (!digits || type != Type::real) {
    return digits;
  }
  // A real stands for its shortest digits, so the two compare alike if these are a real's too.
  const double nearest = schema::nearest_double(number);
  const bool is_single = is_single_precision(*this);
  const std::string shortest =
      is_single ? fmt::format("{}", static_cast<float>(nearest)) : fmt::format("{}", nearest);
  if (schema::Decimal(shortest) != schema::Decimal(number)) {
    return std::nullopt;
  }
  return fmt::format("CAST('{}' AS {})", *digits, is_single ? "REAL" : "DOUBLE PRECISION");
}

std::optional<std::string> ServerColumn::literal(const std::string& datum) const {
  std::string spelling;
  const uint32_t kind = cell(datum, spelling).kind;
  if (is_number()) {
    return kind == ASSAY_CELL_NUMBER ? number_literal(spelling) : std::nullopt;
  }
  if (is_moment()) {
    const auto moment = type == Type::date ? values::iso_date(datum) : values::iso_datetime(datum);
    return moment ? moment_literal(*moment) : std::nullopt;
  }
  return text_literal(datum);
}

assay_cell ServerColumn::cell(const Datum& datum, std::string& spelling) const {
  if (!datum) {
    return {};
  }
  spelling = *datum;
  uint32_t kind = ASSAY_CELL_UNTYPED;
  if (is_number() && !spelling.ends_with("NaN") && !spelling.ends_with("Infinity")) {
    kind = ASSAY_CELL_NUMBER;
    if (is_single_precision(*this)) {
      spelling = fmt::format("{}", static_cast<float>(schema::nearest_double(spelling)));
    }
  } else if (is_moment()) {
    kind = ASSAY_CELL_DATETIME;
    std::ranges::replace(spelling, 'T', ' ');
    // Some servers drop the zone when they move an instant to UTC, and some keep it.
    spelling.resize(spelling.size() - (spelling.ends_with("+00") ? 3 : 0));
    if (outline->stored_type.value().is_utc && values::iso_datetime(spelling + 'Z')) {
      spelling += 'Z';
    }
  } else if (type == Type::boolean) {
    kind = ASSAY_CELL_BOOLEAN;
  } else if (type == Type::json && (spelling.starts_with('{') || spelling.starts_with('['))) {
    kind = ASSAY_CELL_JSON;
  }
  return {spelling.data(), static_cast<uint32_t>(spelling.size()), kind};
}

ServerTable::ServerTable(const Link& link, uint32_t index)
    : name(link.remote().tables.at(index)), sql_name(link.dialect().table(name)) {
  for (const tables::ColumnName& column : link.table(index).columns) {
    columns.emplace_back(link.dialect(), column);
  }
}

} // namespace assay::pushdown
