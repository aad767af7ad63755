// Sums and date functions that take the place of SQLite's, and misread no value in silence.
#pragma once

#include "sql/sqlite/misreads.hpp"

namespace assay::sql {

// sum, avg and total. They add decimals exactly, and leave out text that has no digit.
void define_strict_sums(Connection& connection, Misreads& misreads);

bool is_date_function(std::string_view name);
// They give what SQLite's own give, so indexes and generated columns that use them still hold.
void define_strict_dates(Connection& connection, Misreads& misreads);

} // namespace assay::sql
