#include "sql/duckdb/column_types.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace assay::sql::duckdb {
namespace {

using tables::ColumnType;

constexpr uint32_t digits_of_32_bits = 9;
constexpr int digits_of_64_bits = 18;
constexpr int digits_of_128_bits = 38;

SqlType number_type(const tables::ColumnInfo& column, NumberTypes numbers) {
  if (column.type == ColumnType::integer) {
    const bool is_narrow = numbers.width == Width::narrow && column.precision > 0 &&
                           column.precision <= digits_of_32_bits;
    return {is_narrow ? DUCKDB_TYPE_INTEGER : DUCKDB_TYPE_BIGINT};
  }
  const auto precision = static_cast<int>(column.precision + numbers.extra_scale);
  if (column.precision == 0 || precision > digits_of_128_bits || numbers.width == Width::floating) {
    return {DUCKDB_TYPE_DOUBLE};
  }
  // DuckDB computes in 128 bits only if an operand needs them.
  const int least = numbers.width == Width::wide ? digits_of_64_bits + 1 : 1;
  return {DUCKDB_TYPE_DECIMAL, static_cast<uint8_t>(std::max(precision, least)),
          static_cast<uint8_t>(column.scale + numbers.extra_scale)};
}

} // namespace

SqlType sql_type(const tables::ColumnInfo& column, NumberTypes numbers) {
  if (column.masked) {
    return {.id = DUCKDB_TYPE_BLOB, .alias = column.mask.has_tokens ? token_alias : masked_alias};
  }
  switch (column.type) {
  case ColumnType::boolean:
    return {DUCKDB_TYPE_BOOLEAN};
  case ColumnType::integer:
  case ColumnType::real:
    return number_type(column, numbers);
  case ColumnType::date:
    return {DUCKDB_TYPE_DATE};
  case ColumnType::datetime:
    return {column.has_zone ? DUCKDB_TYPE_TIMESTAMP_TZ : DUCKDB_TYPE_TIMESTAMP};
  case ColumnType::time:
    return {DUCKDB_TYPE_TIME};
  case ColumnType::duration:
    return {DUCKDB_TYPE_INTERVAL};
  case ColumnType::json:
    return {.alias = "JSON"};
  default:
    return {column.holds(tables::Value::Kind::blob) ? DUCKDB_TYPE_BLOB : DUCKDB_TYPE_VARCHAR};
  }
}

LogicalType SqlType::make() const {
  if (id == DUCKDB_TYPE_ENUM) {
    std::vector<const char*> names;
    std::ranges::transform(values, std::back_inserter(names), &std::string::c_str);
    return own(DUCKDB(create_enum_type)(names.data(), names.size()));
  }
  LogicalType type = id == DUCKDB_TYPE_DECIMAL ? own(DUCKDB(create_decimal_type)(precision, scale))
                                               : plain_type(id);
  if (alias != nullptr) {
    DUCKDB(logical_type_set_alias)(type.get(), alias);
  }
  return type;
}

std::string SqlType::name() const {
  if (alias != nullptr) {
    return alias;
  }
  switch (id) {
  case DUCKDB_TYPE_BOOLEAN:
    return "BOOLEAN";
  case DUCKDB_TYPE_INTEGER:
    return "INTEGER";
  case DUCKDB_TYPE_BIGINT:
    return "BIGINT";
  case DUCKDB_TYPE_DOUBLE:
    return "DOUBLE";
  case DUCKDB_TYPE_DECIMAL:
    return fmt::format("DECIMAL({},{})", precision, scale);
  case DUCKDB_TYPE_DATE:
    return "DATE";
  case DUCKDB_TYPE_TIMESTAMP:
    return "TIMESTAMP";
  case DUCKDB_TYPE_TIMESTAMP_TZ:
    return "TIMESTAMP WITH TIME ZONE";
  case DUCKDB_TYPE_TIME:
    return "TIME";
  case DUCKDB_TYPE_INTERVAL:
    return "INTERVAL";
  case DUCKDB_TYPE_BLOB:
    return "BLOB";
  default:
    return "VARCHAR";
  }
}

} // namespace assay::sql::duckdb
