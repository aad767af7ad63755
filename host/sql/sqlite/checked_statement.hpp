// A caller's statement once every rule has passed it. All SQL in Assay runs through this.
#pragma once

#include "sql/sqlite/misreads.hpp"
#include "sql/sqlite/open_columns.hpp"
#include "sql/sqlite/scope.hpp"

namespace assay::sql {

class CheckedStatement {
public:
  // Throws Error, with a way to mend the statement if there is one.
  CheckedStatement(const JobContext& context, const QueryRequest& request, Masking masking);

  const std::vector<std::string>& columns() const { return columns_; }
  const Flow& flow() const { return flow_; }
  std::vector<TableRead> tables_read();
  // Some come only as it runs.
  const std::vector<tables::Warning>& warnings() const { return misreads_.warnings(); }
  uint64_t span_count() const;
  // For a statement that is only traced.
  ResultHider take_hider() { return std::move(hider_); }
  // Yields rows until there are no more or `on_row` returns false.
  void run(const std::function<bool(std::span<Value>)>& on_row);

private:
  void explaining(const std::function<void()>& body);
  Statement prepare_one();
  Program settled_program();
  // Both return false if the statement must be compiled again, with more columns covered.
  bool compile(const JobContext& context, const QueryRequest& request, const SqlText& text);
  bool check_program();
  void enforce_mask();

  const Mask& mask_;
  std::vector<Source> databases_;
  Masking masking_;
  Misreads misreads_;
  std::optional<Scope> scope_;
  std::vector<std::string> columns_;
  Covered covered_;
  Flow flow_;
  ResultHider hider_;
  std::optional<Statement> statement_;
};

} // namespace assay::sql
