// A statement's rows as Assay's values.
#pragma once

#include "sql/duckdb/connection.hpp"
#include "sql/query_job.hpp"

namespace assay::sql::duckdb {

struct ResultColumn {
  std::string name;
  std::string alias; // of its type
  ResultType type{};
};

class Results {
public:
  // `query` is the statement's text. With `trims_zeros`, 1.2500 is given as 1.25.
  Results(const Connection& connection, Prepared statement, const std::string& query,
          bool trims_zeros);

  const std::vector<ResultColumn>& columns() const { return columns_; }
  Cursor run() const { return Cursor(statement_); }
  // Yields the chunk's rows until `on_row` returns false, and returns whether it never did.
  bool read(const Chunk& chunk, const std::function<bool(std::span<tables::Value>)>& on_row) const;

private:
  // How a column's vector holds its values.
  struct Storage {
    duckdb_type type;
    std::optional<uint8_t> scale{}; // of a decimal
  };

  tables::Value value_at(const Storage& storage, const void* data, size_t row,
                         std::string& digits) const;

  Prepared statement_;
  bool trims_zeros_;
  std::vector<ResultColumn> columns_;
  std::vector<Storage> storages_;
};

} // namespace assay::sql::duckdb
