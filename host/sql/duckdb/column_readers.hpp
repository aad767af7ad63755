// Turning a loaded column's codes and entries into DuckDB's vectors.
#pragma once

#include "sql/duckdb/scope.hpp"

namespace assay::sql::duckdb {

// Fills a vector with `count` rows from `first` on. Any thread may call it. An odd cell is NULL.
using ColumnReader = std::function<void(uint64_t first, size_t count, duckdb_vector vector)>;

ColumnReader reader_of(const ScopeColumn& column);

} // namespace assay::sql::duckdb
