// The tables that one statement can see, each as a view over Assay's table function.
#pragma once

#include "sql/duckdb/column_types.hpp"
#include "sql/query_job.hpp"

#include <atomic>
#include <deque>

namespace assay::sql {
class SqlText;
}

namespace assay::sql::duckdb {

class Connection;

struct ScopeColumn {
  std::string name;
  SqlType type;
  const tables::Column* data = nullptr; // null if it was not loaded, or numbers the rows
  bool is_personal = false;             // even where a rule is given its real values

  bool is_empty() const { return data != nullptr && data->type() == tables::ColumnType::empty; }
  bool has_alias(std::string_view alias) const {
    return type.alias != nullptr && type.alias == alias;
  }
};

struct ScopeTable {
  const GivenSource& source;
  const GivenTable& given;
  std::optional<tables::Table> data{};
  std::vector<ScopeColumn> columns{};
  bool is_bound = false; // by the statement
};

// A worker has one at a time, where the table function finds it.
class Scope {
public:
  Scope(const QueryRequest& request, const SqlText& text, NumberTypes numbers);
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope();
  static Scope& current();

  // Before `create_views`. Returns whether any column became an ENUM.
  bool try_enums();
  void create_views(const Connection& connection);

  ScopeTable& table(size_t number) { return tables_.at(number); }
  const std::deque<ScopeTable>& tables() const { return tables_; }
  // Those of the tables that the statement reads.
  std::vector<const ScopeColumn*> columns() const;
  // The tables that this name, bare or after its source's, could mean.
  std::vector<const ScopeTable*> tables_named(std::string_view name) const;

  // Until a statement's plan has been checked, scanning a masked or unloaded column fails.
  bool forbids_masked_columns = true;
  // Set by a scan that fails, which may be on any of DuckDB's threads.
  std::atomic<const ScopeColumn*> forbidden_column = nullptr;

private:
  void add_columns(ScopeTable& table, NumberTypes numbers) const;

  const SqlText& text_;
  std::deque<ScopeTable> tables_;
  std::multimap<std::string, size_t> by_name_; // in lower case
};

} // namespace assay::sql::duckdb
