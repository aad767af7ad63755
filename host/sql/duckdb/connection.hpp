// A worker's one DuckDB instance, locked down, and connections to it.
#pragma once

#include "base/error.hpp"
#include "base/json.hpp"
#include "sql/duckdb/api.hpp"

#include <optional>

namespace assay {
class JobContext;
}

namespace assay::sql::duckdb {

// DuckDB's own account of a failure.
class DuckDbError : public Error {
public:
  explicit DuckDbError(const char* report);

  // Such as "Binder", "Conversion" or "Out of Memory".
  const std::string& category() const { return details_["exception_type"].text(); }
  // Such as "name" or "call". Empty if DuckDB gives none.
  const std::string& detail(std::string_view key) const { return details_[key].text(); }
  // In the statement's bytes, or `npos`.
  size_t position() const {
    return detail("position").empty() ? std::string::npos : std::stoul(detail("position"));
  }

private:
  explicit DuckDbError(Json details);

  Json details_;
};

using Prepared = Owned<duckdb_prepared_statement>;
using Chunk = Owned<duckdb_data_chunk>;

// A running statement. Its rows are made as they are fetched.
class Cursor {
public:
  explicit Cursor(const Prepared& statement);
  // Nothing after the last rows.
  std::optional<Chunk> fetch();

private:
  Owned<duckdb_result> result_{DUCKDB(destroy_result)};
};

// All that it does is one transaction, which is never committed. Functions throw DuckDbError.
class Connection {
public:
  // DuckDB may write in `spill_folder`, if this is the instance's first connection.
  explicit Connection(const JobContext& context, const std::string& spill_folder = "");

  duckdb_connection handle() const { return handle_.get(); }
  void run(const std::string& sql) const;
  Prepared prepare(const std::string& sql) const;
  // The value of `function(argument)`, for a function that gives JSON.
  std::string call(std::string_view function, std::string_view argument) const;

private:
  Owned<duckdb_connection> handle_{DUCKDB(disconnect)};
};

// The next connection gets a new instance, which no earlier statement can have changed.
void discard_instance();

} // namespace assay::sql::duckdb
