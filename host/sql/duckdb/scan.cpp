#include "sql/duckdb/scan.hpp"

#include "os/parallel.hpp"
#include "sql/duckdb/column_readers.hpp"
#include "sql/duckdb/scope.hpp"

#include <algorithm>

namespace assay::sql::duckdb {
namespace {

// A smaller table is read by one thread, and so in the order of its rows.
constexpr uint64_t rows_for_a_thread = 120000;

struct Scan {
  uint64_t rows = 0;
  std::vector<ColumnReader> readers{};
  std::atomic<uint64_t> next_row = 0;
};

void bind(duckdb_bind_info info) {
  const Owned argument(DUCKDB(destroy_value), DUCKDB(bind_get_parameter)(info, 0));
  Scope& scope = Scope::current();
  const auto number = static_cast<size_t>(DUCKDB(get_int64)(argument.get()));
  if (number >= scope.tables().size() || !scope.table(number).data) {
    DUCKDB(bind_set_error)(info, "this function is Assay's own; name a table instead");
    return;
  }
  ScopeTable& table = scope.table(number);
  table.is_bound = true;
  for (const ScopeColumn& column : table.columns) {
    DUCKDB(bind_add_result_column)(info, column.name.c_str(), column.type.make().get());
  }
  DUCKDB(bind_set_cardinality)(info, table.data->rows(), true);
  DUCKDB(bind_set_bind_data)(info, &table, nullptr);
}

void start(duckdb_init_info info) {
  const auto& table = *static_cast<const ScopeTable*>(DUCKDB(init_get_bind_data)(info));
  auto* scan = new Scan{table.data->rows()};
  DUCKDB(init_set_init_data)(info, scan, [](void* data) { delete static_cast<Scan*>(data); });
  DUCKDB(init_set_max_threads)
  (info, std::min<uint64_t>(core_count(), scan->rows / rows_for_a_thread + 1));
  Scope& scope = Scope::current();
  const idx_t count = DUCKDB(init_get_column_count)(info);
  for (idx_t slot = 0; slot < count; ++slot) {
    const ScopeColumn& column = table.columns.at(DUCKDB(init_get_column_index)(info, slot));
    const bool is_forbidden = column.has_alias(unloaded_alias) || column.is_personal ||
                              (column.data != nullptr && column.data->info().has_masked_keys);
    if (scope.forbids_masked_columns && is_forbidden) {
      scope.forbidden_column = &column;
      DUCKDB(init_set_error)(info, "this column cannot be read");
      return;
    }
    scan->readers.push_back(reader_of(column));
  }
}

void read(duckdb_function_info info, duckdb_data_chunk chunk) {
  auto& scan = *static_cast<Scan*>(DUCKDB(function_get_init_data)(info));
  static const idx_t capacity = DUCKDB(vector_size)();
  const uint64_t first = std::min(scan.next_row.fetch_add(capacity), scan.rows);
  const uint64_t count = std::min<uint64_t>(capacity, scan.rows - first);
  for (idx_t slot = 0; slot < scan.readers.size() && count > 0; ++slot) {
    scan.readers[slot](first, count, DUCKDB(data_chunk_get_vector)(chunk, slot));
  }
  DUCKDB(data_chunk_set_size)(chunk, count);
}

} // namespace

bool register_scan(duckdb_connection connection) {
  const Owned function(DUCKDB(destroy_table_function), DUCKDB(create_table_function)());
  DUCKDB(table_function_set_name)(function.get(), scan_function);
  DUCKDB(table_function_add_parameter)(function.get(), plain_type(DUCKDB_TYPE_BIGINT).get());
  DUCKDB(table_function_supports_projection_pushdown)(function.get(), true);
  DUCKDB(table_function_set_bind)(function.get(), bind);
  DUCKDB(table_function_set_init)(function.get(), start);
  DUCKDB(table_function_set_function)(function.get(), read);
  return DUCKDB(register_table_function)(connection, function.get()) == DuckDBSuccess;
}

} // namespace assay::sql::duckdb
