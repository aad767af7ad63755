// Deciding a WHERE clause for each value of a column, not for each row.
#pragma once

#include "sql/row_classes.hpp"
#include "sql/sql_text.hpp"
#include "sql/virtual_table.hpp"

namespace assay::sql {

// `statement` is one SELECT that reads only `table`. SQLite tries each term of its WHERE clause
// that names just one column on one row of each value, and the rows that fail are left out of
// `classes`. Returns those terms, which all other rows pass. It leaves the table narrowed.
std::vector<TokenRange> sieve(Connection& connection, VirtualTable& table, const SqlText& statement,
                              Classes& classes);

} // namespace assay::sql
