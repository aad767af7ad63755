// The DuckDB type of each loaded column.
#pragma once

#include "sql/duckdb/api.hpp"
#include "tables/table.hpp"

namespace assay::sql::duckdb {

// Narrow types are the fastest, but may overflow. A statement that fails is run again one step on.
enum class Width : uint8_t { narrow, wide, floating };

struct NumberTypes {
  Width width = Width::narrow;
  // Room for a median or a percentile, which DuckDB cuts to the scale of its argument.
  uint8_t extra_scale = 0;

  bool operator==(const NumberTypes&) const = default;
};

// Types of Assay's own. Few functions take them, and a bound plan shows wherever they go.
constexpr const char* token_alias = "token";
constexpr const char* masked_alias = "masked";     // every value is `***`
constexpr const char* unloaded_alias = "unloaded"; // the statement did not seem to need it

struct SqlType {
  duckdb_type id = DUCKDB_TYPE_VARCHAR;
  uint8_t precision = 0;
  uint8_t scale = 0;
  const char* alias = nullptr;
  std::vector<std::string> values{}; // of an ENUM

  LogicalType make() const;
  // As DuckDB spells it.
  std::string name() const;
};

SqlType sql_type(const tables::ColumnInfo& column, NumberTypes numbers = {});

} // namespace assay::sql::duckdb
