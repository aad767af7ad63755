// Aggregating before SQLite sees the rows.
//
// Rows that agree in every column that the statement uses outside count, sum, avg, total, median
// and the deviations form a class: no WHERE, GROUP BY, DISTINCT, min or max can tell them apart. So
// SQLite runs the statement on the first row of each class, and those aggregates are replaced by
// one that takes whole classes. Reals are taken in the order of the rows, so every bit of the
// answer is the same.
//
// Two uses of a column make no classes: a term of WHERE that the sieve settles, and min or max of
// the bare column, for which SQLite also sees the row of each class that has it.
#pragma once

#include "sql/sql_text.hpp"
#include "sql/virtual_table.hpp"

namespace assay::sql {

// A statement with the same rows as `statement`, which has compiled to `program` and reads only
// `table`. Nothing if that is not certain, or not worth it.
std::optional<Statement> fold(Connection& connection, VirtualTable& table, const SqlText& statement,
                              const Program& program);

} // namespace assay::sql
