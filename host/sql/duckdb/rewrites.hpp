// Small changes to a statement that make DuckDB do what it plainly says. Each gives the new text,
// or nothing if it does not apply.
#pragma once

#include "sql/duckdb/connection.hpp"
#include "sql/duckdb/plan.hpp"
#include "sql/duckdb/scope.hpp"

namespace assay::sql::duckdb {

// DuckDB reads `a AND j ->> 'k'` as `(a AND j) ->> 'k'`. The statement itself if there is none
// such.
std::string with_json_picks_bracketed(const SqlText& text);

// It has no sum of intervals or times, and no mean of booleans. If that is what failed, the call is
// made through numbers.
std::optional<std::string> with_missing_aggregate(const SqlText& text, const DuckDbError& error);

// It cannot choose a date function for a column that is empty, and so has no type.
std::optional<std::string> with_empty_column_as_date(const SqlText& text, const DuckDbError& error,
                                                     const Scope& scope);

// It fits one side of a comparison to the other's type, and so rounds: `id = '1.5'` would find 2.
// The literal is given a type that holds both.
std::optional<std::string> with_exact_literal(const SqlText& text, const Plan& plan);

} // namespace assay::sql::duckdb
