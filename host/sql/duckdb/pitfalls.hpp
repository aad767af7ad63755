// Where DuckDB would answer without complaint, but not as the statement's author expects.
#pragma once

#include "sql/duckdb/plan.hpp"
#include "sql/duckdb/scope.hpp"

namespace assay::sql::duckdb {

// Throws Error where the answer would be wrong, and gives a warning where it may be.
std::vector<tables::Warning> find_pitfalls(const Plan& plan, const Scope& scope,
                                           const SqlText& text);

} // namespace assay::sql::duckdb
