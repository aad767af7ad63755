// A server's column as SQL has it, and its values as a file would give them. Worker side.
#pragma once

#include "pushdown/link.hpp"

#include <assay/source.h>
#include <assay/values/moment.hpp>

namespace assay::pushdown {

// Conditions that need no test. `all_of` and `any_of` know them.
constexpr const char* always = "TRUE";
constexpr const char* never = "FALSE";
std::string all_of(const std::vector<std::string>& conditions);
std::string any_of(const std::vector<std::string>& conditions);
std::string is_among(const std::string& value, const std::vector<std::string>& literals);
// NULL where the condition does not hold.
std::string only_if(const std::string& condition, const std::string& value);
std::string count_if(const std::string& condition);
// An exact literal. Nothing unless the number, in JSON's syntax, has few enough digits.
std::optional<std::string> plain_digits(std::string_view number);
// Nothing for a text that no server can hold.
std::optional<std::string> text_literal(std::string_view text);
std::optional<std::string> moment_literal(const values::Moment& moment);

// The value of each aggregate over `from`. One scan, unless there are very many.
std::vector<Datum> aggregate(const Link& link, const std::string& from,
                             const std::vector<std::string>& aggregates);

struct ServerColumn {
  // A value of any other type is taken as its text.
  enum class Type : uint8_t { integer, decimal, real, date, timestamp, boolean, text, json };

  ServerColumn(const servers::SqlDialect& its_dialect, const tables::ColumnName& column);

  bool is_number() const { return type <= Type::real; }
  bool is_moment() const { return type == Type::date || type == Type::timestamp; }
  // Whether `value` is a text.
  bool is_text() const { return type >= Type::boolean; }
  // A mask that goes by each row's label covers the whole column here.
  bool is_masked() const { return outline->masked || outline->mask.label_column.has_value(); }
  // Whether no value of it may be shown. No mask can find what is in the digits of binary data.
  bool is_hidden() const;

  // Of a value that is not NULL: that it is finite, and within the years that a file can have.
  std::string is_ordinary() const;
  // As its cells spell it. Empty unless all servers agree on that.
  std::string text() const;
  // `value`, for sums and comparisons with any number.
  std::string measure() const;
  // Equal only for values that are spelled alike, as 5.0 and 5.00 are not.
  std::string identity() const;
  // That the whole of `text()` matches a portable pattern. `never` if the server cannot tell.
  std::string matches(std::string_view pattern) const;
  // A literal that compares with `value` as the number does with the cell's digits, or nothing.
  std::optional<std::string> number_literal(std::string_view number) const;
  // A literal for what the server gave as a `value`, or nothing.
  std::optional<std::string> literal(const std::string& datum) const;

  // The cell points into `spelling`.
  assay_cell cell(const Datum& datum, std::string& spelling) const;

  const servers::SqlDialect* dialect;
  const tables::ColumnName* outline;
  Type type = Type::text;
  // Texts compare by their bytes, and instants are in UTC.
  std::string value;
};

struct ServerTable {
  // Throws Error if the table cannot be read.
  ServerTable(const Link& link, uint32_t index);

  std::string name;
  std::string sql_name;
  std::vector<ServerColumn> columns;
};

} // namespace assay::pushdown
