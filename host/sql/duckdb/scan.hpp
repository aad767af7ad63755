// The table function through which DuckDB reads Assay's typed and masked columns. It reads no
// other.
#pragma once

#include "sql/duckdb/api.hpp"

namespace assay::sql::duckdb {

// Its argument is a table's number in the current Scope.
constexpr const char* scan_function = "assay__table";

// Returns whether that worked.
bool register_scan(duckdb_connection connection);

} // namespace assay::sql::duckdb
