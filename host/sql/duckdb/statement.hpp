// A caller's text as one prepared statement that only reads.
#pragma once

#include "sql/duckdb/connection.hpp"
#include "sql/duckdb/plan.hpp"

namespace assay::sql {
class SqlText;
}

namespace assay::sql::duckdb {

// DuckDB decides what is a read. Throws DuckDbError, or a refusal for anything else.
Prepared prepare_reading(const Connection& connection, const SqlText& text);

// The statement that EXPLAIN describes, or else the statement itself; without a final semicolon.
// Each word keeps its place.
std::string query_of(const SqlText& text);

// Throws a refusal unless every table function is known to change nothing.
void require_known_functions(const Plan& plan);

// DuckDB calls count(*) `count_star()`. This gives such result columns the statement's own words.
void name_as_written(std::vector<std::string>& names, const SqlText& text);

} // namespace assay::sql::duckdb
