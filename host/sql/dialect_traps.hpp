// What other dialects answer, and SQLite takes without a word to mean something else.
#pragma once

#include "sql/sql_text.hpp"

namespace assay::sql {

constexpr std::string_view date_arithmetic_advice =
    "write julianday(a) - julianday(b) for days between, or date(x, '+7 days') to move one";

constexpr std::string_view date_literal_advice =
    "compare it with one in quotes, such as '2026-03-25'";

// Throws Error for a CAST to a type that SQLite lacks, for arithmetic on a date, for a function's
// text against a number, and for a date function's format, modifier or date that would make every
// result NULL.
void check_dialect(const SqlText& text);

} // namespace assay::sql
