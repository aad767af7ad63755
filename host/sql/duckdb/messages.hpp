#pragma once

#include "sql/duckdb/connection.hpp"
#include "sql/duckdb/scope.hpp"

namespace assay::sql::duckdb {

// Throws `error` in words that name the column, say why it has its type, and say what to write.
[[noreturn]] void explain(const DuckDbError& error, const Scope& scope, const SqlText& text);

// The name of the table that the error says is missing, or nothing.
std::optional<std::string> missing_table(const DuckDbError& error);

} // namespace assay::sql::duckdb
