// The tests that a statement puts to every row of its table, which let a source skip some.
#pragma once

#include "sql/sql_text.hpp"
#include "tables/outline.hpp"

namespace assay::sql {

// Only for a statement in DuckDB's dialect that is one SELECT from one table, which has one of
// `table_names`. Of any other, and of any test that is not plain, it gives none.
std::vector<tables::Hint> hints_of(const SqlText& text, const std::set<std::string>& table_names,
                                   const std::vector<tables::ColumnName>& columns);

} // namespace assay::sql
