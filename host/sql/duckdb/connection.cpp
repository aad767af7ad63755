#include "sql/duckdb/connection.hpp"

#include "os/parallel.hpp"
#include "sql/duckdb/column_types.hpp"
#include "sql/duckdb/scan.hpp"
#include "sql/sql_text.hpp"
#include "workers/job.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace assay::sql::duckdb {
namespace {

using Instance = Owned<duckdb_database>;

// Never destroyed: a worker that ends has no need to wait for DuckDB's threads.
std::optional<Instance>& kept_instance() {
  static auto* instance = new std::optional<Instance>;
  return *instance;
}

std::vector<std::pair<const char*, std::string>> settings(const JobContext& context,
                                                          const std::string& spill_folder) {
  // The rest of the worker's memory is for stacks, and for what DuckDB does not count.
  const uint64_t memory_mb = context.policy()["limits.worker_memory_mb"].count() / 2;
  constexpr uint64_t mb_for_a_thread = 128;
  const uint64_t threads = std::clamp<uint64_t>(memory_mb / mb_for_a_thread, 1, core_count());
  return {{"threads", std::to_string(threads)},
          {"memory_limit", fmt::format("{}MiB", memory_mb)},
          {"temp_directory", spill_folder},
          {"errors_as_json", "true"},
          // Or 0/0 would be NaN, which passes every test for "greater" and spoils every mean.
          {"ieee_floating_point_ops", "false"},
          {"autoinstall_known_extensions", "false"},
          {"autoload_known_extensions", "false"},
          {"allow_community_extensions", "false"}};
}

// The optimizer looks a type up by its name when it copies a part of a plan.
bool register_own_types(duckdb_connection connection) {
  return std::ranges::all_of(
      std::array{token_alias, masked_alias, unloaded_alias}, [&](const char* alias) {
        const LogicalType type = SqlType{.id = DUCKDB_TYPE_BLOB, .alias = alias}.make();
        return DUCKDB(register_logical_type)(connection, type.get(), nullptr) == DuckDBSuccess;
      });
}

Instance open_instance(const JobContext& context, const std::string& spill_folder) {
  // An answer must not depend on the machine that gives it.
  setenv("TZ", "UTC", 1);
  Owned<duckdb_config> config(DUCKDB(destroy_config));
  DUCKDB(create_config)(config.address());
  for (const auto& [name, value] : settings(context, spill_folder)) {
    if (DUCKDB(set_config)(config.get(), name, value.c_str()) != DuckDBSuccess) {
      fail("DuckDB could not be started: it does not take the setting {}", name);
    }
  }
  Instance instance(DUCKDB(close));
  char* problem = nullptr;
  if (DUCKDB(open_ext)(nullptr, instance.address(), config.get(), &problem) != DuckDBSuccess) {
    fail("DuckDB could not be started: {}", take_text(problem));
  }
  Owned<duckdb_connection> connection(DUCKDB(disconnect));
  // Set after the start, this leaves the temporary folder open.
  constexpr const char* lock_down =
      "SET enable_external_access = false; SET lock_configuration = true";
  if (DUCKDB(connect)(instance.get(), connection.address()) != DuckDBSuccess ||
      !register_scan(connection.get()) || !register_own_types(connection.get()) ||
      DUCKDB(query)(connection.get(), lock_down, nullptr) != DuckDBSuccess) {
    fail("DuckDB could not be started: it does not take Assay's function, types or settings");
  }
  return instance;
}

// The parser's errors come as "Category Error: message", and the others as JSON.
Json details_of(std::string_view report) {
  constexpr std::string_view separator = " Error: ";
  const size_t end = report.starts_with('{') ? std::string_view::npos : report.find(separator);
  const bool has_category = end != std::string_view::npos;
  const std::string_view rest = has_category ? report.substr(end + separator.size()) : report;
  if (rest.starts_with("{\"")) {
    return Json::parse_bytes(rest);
  }
  return Json::object(
      {{"exception_type", has_category ? report.substr(0, end) : ""}, {"exception_message", rest}});
}

} // namespace

DuckDbError::DuckDbError(const char* report)
    : DuckDbError(details_of(report == nullptr ? "DuckDB gave no reason" : report)) {}

DuckDbError::DuckDbError(Json details)
    : Error(Kind::failed, details["exception_message"].text()), details_(std::move(details)) {}

Cursor::Cursor(const Prepared& statement) {
  if (DUCKDB(execute_prepared_streaming)(statement.get(), result_.address()) != DuckDBSuccess) {
    throw DuckDbError(DUCKDB(result_error)(result_.address()));
  }
}

std::optional<Chunk> Cursor::fetch() {
  Chunk chunk(DUCKDB(destroy_data_chunk), DUCKDB(fetch_chunk)(result_.get()));
  if (const char* problem = DUCKDB(result_error)(result_.address())) {
    throw DuckDbError(problem);
  }
  return chunk.get() == nullptr ? std::nullopt : std::optional(std::move(chunk));
}

Connection::Connection(const JobContext& context, const std::string& spill_folder) {
  std::optional<Instance>& instance = kept_instance();
  if (!instance) {
    instance = open_instance(context, spill_folder);
  }
  if (DUCKDB(connect)(instance->get(), handle_.address()) != DuckDBSuccess) {
    fail("DuckDB takes no further connection");
  }
  run("BEGIN");
}

void Connection::run(const std::string& sql) const {
  Owned<duckdb_result> result(DUCKDB(destroy_result));
  if (DUCKDB(query)(handle(), sql.c_str(), result.address()) != DuckDBSuccess) {
    throw DuckDbError(DUCKDB(result_error)(result.address()));
  }
}

Prepared Connection::prepare(const std::string& sql) const {
  Prepared statement(DUCKDB(destroy_prepare));
  if (DUCKDB(prepare)(handle(), sql.c_str(), statement.address()) != DuckDBSuccess) {
    throw DuckDbError(DUCKDB(prepare_error)(statement.get()));
  }
  return statement;
}

std::string Connection::call(std::string_view function, std::string_view argument) const {
  // From a subquery, as a call on constants is evaluated again by each pass of the optimizer.
  const std::string sql =
      fmt::format("SELECT {}(argument, skip_null := true, skip_empty := true) FROM (VALUES ({})) "
                  "AS given(argument)",
                  function, quote_text(argument));
  Owned<duckdb_result> result(DUCKDB(destroy_result));
  if (DUCKDB(query)(handle(), sql.c_str(), result.address()) != DuckDBSuccess) {
    throw DuckDbError(DUCKDB(result_error)(result.address()));
  }
  return take_text(DUCKDB(value_varchar)(result.address(), 0, 0));
}

void discard_instance() { kept_instance().reset(); }

} // namespace assay::sql::duckdb
