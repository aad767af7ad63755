#include "sql/duckdb/results.hpp"

#include "base/text.hpp"
#include "sql/duckdb/column_types.hpp"
#include "sql/duckdb/statement.hpp"
#include "sql/sql_text.hpp"

#include <fmt/format.h>

namespace assay::sql::duckdb {
namespace {

using tables::ColumnType;
using tables::Value;

// DuckDB spells what Assay has no value for.
struct Conversion {
  ColumnType type;
  std::string_view expression{}; // around the column; none if it is read as it is
};

Conversion conversion_of(duckdb_type id, std::string_view alias) {
  constexpr std::string_view as_text = "CAST({} AS VARCHAR)";
  switch (id) {
  case DUCKDB_TYPE_BOOLEAN:
    return {ColumnType::boolean};
  case DUCKDB_TYPE_SMALLINT:
  case DUCKDB_TYPE_INTEGER:
  case DUCKDB_TYPE_BIGINT:
  case DUCKDB_TYPE_HUGEINT:
    return {ColumnType::integer};
  case DUCKDB_TYPE_SQLNULL:
  case DUCKDB_TYPE_TINYINT:
  case DUCKDB_TYPE_UTINYINT:
  case DUCKDB_TYPE_USMALLINT:
  case DUCKDB_TYPE_UINTEGER:
  case DUCKDB_TYPE_UBIGINT:
    return {ColumnType::integer, "CAST({} AS HUGEINT)"};
  case DUCKDB_TYPE_FLOAT:
    return {ColumnType::real, "CAST(CAST({} AS VARCHAR) AS DOUBLE)"};
  case DUCKDB_TYPE_DOUBLE:
  case DUCKDB_TYPE_DECIMAL:
    return {ColumnType::real};
  case DUCKDB_TYPE_VARCHAR:
  case DUCKDB_TYPE_BLOB:
    return {alias == "JSON" ? ColumnType::json : ColumnType::text};
  case DUCKDB_TYPE_DATE:
    return {ColumnType::date, as_text};
  case DUCKDB_TYPE_TIME:
    return {ColumnType::time, as_text};
  case DUCKDB_TYPE_INTERVAL:
    return {ColumnType::duration, as_text};
  case DUCKDB_TYPE_TIMESTAMP:
  case DUCKDB_TYPE_TIMESTAMP_S:
  case DUCKDB_TYPE_TIMESTAMP_MS:
  case DUCKDB_TYPE_TIMESTAMP_NS:
  case DUCKDB_TYPE_TIMESTAMP_TZ:
    return {ColumnType::datetime, as_text};
  case DUCKDB_TYPE_LIST:
  case DUCKDB_TYPE_ARRAY:
  case DUCKDB_TYPE_STRUCT:
  case DUCKDB_TYPE_MAP:
    return {ColumnType::json, "to_json({})"};
  default:
    return {ColumnType::text, as_text};
  }
}

LogicalType column_type(const Prepared& statement, idx_t index) {
  return own(DUCKDB(prepared_statement_column_logical_type)(statement.get(), index));
}

template <typename Item> const Item& item_at(const void* data, size_t row) {
  return static_cast<const Item*>(data)[row];
}

__int128 integer_at(duckdb_type type, const void* data, size_t row) {
  switch (type) {
  case DUCKDB_TYPE_BOOLEAN:
    return item_at<uint8_t>(data, row);
  case DUCKDB_TYPE_SMALLINT:
    return item_at<int16_t>(data, row);
  case DUCKDB_TYPE_INTEGER:
    return item_at<int32_t>(data, row);
  case DUCKDB_TYPE_BIGINT:
    return item_at<int64_t>(data, row);
  default:
    const auto& wide = item_at<duckdb_hugeint>(data, row);
    return static_cast<__int128>(wide.upper) << 64U | wide.lower;
  }
}

void spell_decimal(__int128 unscaled, size_t scale, std::string& digits) {
  if (unscaled == static_cast<int64_t>(unscaled)) {
    digits = fmt::format_int(static_cast<int64_t>(unscaled)).c_str();
  } else {
    digits = fmt::format("{}", unscaled);
  }
  const size_t sign = unscaled < 0 ? 1 : 0;
  if (const size_t count = digits.size() - sign; count <= scale) {
    digits.insert(sign, scale + 1 - count, '0');
  }
  if (scale > 0) {
    digits.insert(digits.size() - scale, 1, '.');
  }
}

} // namespace

Results::Results(const Connection& connection, Prepared statement, const std::string& query,
                 bool trims_zeros)
    : statement_(std::move(statement)), trims_zeros_(trims_zeros) {
  const idx_t width = DUCKDB(prepared_statement_column_count)(statement_.get());
  std::vector<std::string> expressions;
  bool converts = false;
  for (idx_t index = 0; index < width; ++index) {
    const LogicalType type = column_type(statement_, index);
    const duckdb_type id = DUCKDB(get_type_id)(type.get());
    const std::string alias = take_text(DUCKDB(logical_type_get_alias)(type.get()));
    columns_.push_back(
        {take_text(DUCKDB(prepared_statement_column_name)(statement_.get(), index)), alias});
    const Conversion conversion = conversion_of(id, alias);
    columns_.back().type = {conversion.type, DUCKDB(decimal_width)(type.get()),
                            DUCKDB(decimal_scale)(type.get()), id == DUCKDB_TYPE_TIMESTAMP_TZ};
    const std::string position = fmt::format("#{}", index + 1);
    converts = converts || !conversion.expression.empty();
    expressions.push_back(conversion.expression.empty()
                              ? position
                              : fmt::format(fmt::runtime(conversion.expression), position));
  }
  if (converts) {
    statement_ = prepare_reading(
        connection, SqlText(fmt::format("SELECT {} FROM ({}\n)", join(expressions, ", "), query)));
  }
  for (idx_t index = 0; index < width; ++index) {
    const LogicalType type = column_type(statement_, index);
    const duckdb_type id = DUCKDB(get_type_id)(type.get());
    if (id == DUCKDB_TYPE_DECIMAL) {
      storages_.push_back(
          {DUCKDB(decimal_internal_type)(type.get()), DUCKDB(decimal_scale)(type.get())});
    } else {
      const bool is_masked = !take_text(DUCKDB(logical_type_get_alias)(type.get())).empty();
      storages_.push_back({id == DUCKDB_TYPE_BLOB && is_masked ? DUCKDB_TYPE_VARCHAR : id});
    }
  }
}

Value Results::value_at(const Storage& storage, const void* data, size_t row,
                        std::string& digits) const {
  if (storage.type == DUCKDB_TYPE_DOUBLE) {
    return Value::of(item_at<double>(data, row));
  }
  if (storage.type == DUCKDB_TYPE_VARCHAR || storage.type == DUCKDB_TYPE_BLOB) {
    const auto& [inlined_size, inlined] = item_at<duckdb_string_t>(data, row).value.inlined;
    const char* start = inlined_size <= sizeof inlined
                            ? inlined
                            : item_at<duckdb_string_t>(data, row).value.pointer.ptr;
    return {.kind = storage.type == DUCKDB_TYPE_BLOB ? Value::Kind::blob : Value::Kind::text,
            .text = {start, inlined_size}};
  }
  const __int128 number = integer_at(storage.type, data, row);
  if (!storage.scale && number == static_cast<int64_t>(number)) {
    return Value::of(static_cast<int64_t>(number));
  }
  spell_decimal(number, storage.scale.value_or(0), digits);
  if (trims_zeros_ && storage.scale > 0) {
    digits.resize(std::max(digits.find_last_not_of('0'), digits.find('.') + 1) + 1);
  }
  return {.kind = Value::Kind::decimal, .text = digits};
}

bool Results::read(const Chunk& chunk, const std::function<bool(std::span<Value>)>& on_row) const {
  struct Vector {
    const void* data;
    const uint64_t* validity;
    std::string digits{};
  };
  std::vector<Vector> vectors;
  for (idx_t index = 0; index < storages_.size(); ++index) {
    duckdb_vector vector = DUCKDB(data_chunk_get_vector)(chunk.get(), index);
    vectors.push_back({DUCKDB(vector_get_data)(vector), DUCKDB(vector_get_validity)(vector)});
  }
  std::vector<Value> values(vectors.size());
  for (size_t row = 0, rows = DUCKDB(data_chunk_get_size)(chunk.get()); row < rows; ++row) {
    for (size_t index = 0; auto& [data, validity, digits] : vectors) {
      const bool is_null = validity != nullptr && (validity[row / 64] >> (row % 64) & 1U) == 0;
      values[index] = is_null ? Value{} : value_at(storages_[index], data, row, digits);
      ++index;
    }
    if (!on_row(values)) {
      return false;
    }
  }
  return true;
}

} // namespace assay::sql::duckdb
