// Where a query treats text as numbers or dates. SQL raises no error for that: it puts '9' after
// '10' and every text after every number, and makes NULL of a date that it cannot read.
#pragma once

#include "sql/sql_text.hpp"

#include <functional>

namespace assay::contracts {

// Whether the query has this name, given in lower case, other than as a string.
bool names(const sql::SqlText& text, const std::string& key);

// What a column holds.
struct Holding {
  // The most doubtful comes last.
  enum Kind : uint8_t {
    unknown,
    numbers,
    dates,
    periods, // text such as 2026-01 or 2026-Q1
    text,
    numerals,        // text that spells numbers
    figures_as_text, // which do not sort as what they stand for
  };

  Kind kind = unknown;
  std::string shape{}; // of numerals, if all have the same
};

// A GLOB pattern for text that differs only in its digits. Numerals of one shape sort as numbers.
std::string shape_of(std::string_view numeral);
bool is_numeral(std::string_view text);
bool starts_with_year(std::string_view text);

// Takes any name in lower case, and is asked only where it matters.
using HoldingOf = std::function<Holding(const std::string&)>;

// The columns, spelled as in the query, that are ordered against a figure or calculated with though
// they hold text.
std::set<std::string> text_used_as_figures(const sql::SqlText& text, const HoldingOf& holding);

// The comparisons, spelled as in the query, of a number with text or a date.
std::set<std::string> mixed_comparisons(const sql::SqlText& text, const HoldingOf& holding);

// For each value that a date function reads, as SQL on one row of one table: that value, and its
// day as a number. One that the query tests for NULL is left out.
std::map<std::string, std::string> values_read_as_dates(const sql::SqlText& text);

} // namespace assay::contracts
