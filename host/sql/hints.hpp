// The tests that a statement puts to every row of its table, which let a source skip some.
#pragma once

#include "sql/sql_text.hpp"
#include "tables/outline.hpp"

namespace assay::sql {

// Whether it has no subquery, nor anything else that would make its words hard to follow.
bool is_one_plain_select(const SqlText& text);
// Whether it starts what follows a WHERE clause.
bool ends_conditions(const Token& token);
// The parts of a condition, which may end before `clause` does, if they are joined by AND alone.
std::vector<TokenRange> conjuncts(const SqlText& text, TokenRange clause);
// What follows a column's name in a test, as `>= 5`. None unless it is all plain.
std::vector<tables::Hint> read_comparison(const SqlText& text, TokenRange tokens);

// Only for a statement in DuckDB's dialect that is one SELECT from one table, which has one of
// `table_names`. Of any other, and of any test that is not plain, it gives none.
std::vector<tables::Hint> hints_of(const SqlText& text, const std::set<std::string>& table_names,
                                   const std::vector<tables::ColumnName>& columns);

} // namespace assay::sql
