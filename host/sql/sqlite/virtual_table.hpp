// A loaded table as SQLite sees it.
#pragma once

#include "sql/query_job.hpp"
#include "sql/sqlite/flow.hpp"
#include "sql/sqlite/row_index.hpp"

#include <set>

namespace assay::sql {

class VirtualTable {
public:
  VirtualTable(const GivenTable& given, bool is_masked);
  VirtualTable(const VirtualTable&) = delete;
  VirtualTable& operator=(const VirtualTable&) = delete;

  // Makes it the temporary table `name`, and adds its taints to `origins`. Both must outlive that.
  void create(Connection& connection, const std::string& name, Origins& origins);

  const std::vector<std::string>& column_names() const { return names_; }
  // Null unless it was loaded.
  const tables::Column* column(size_t index) const { return columns_[index]; }
  uint64_t row_count() const { return table_.rows(); }
  // Whether a statement has been prepared that reads it.
  bool is_used() const { return is_used_; }

  // Whether a program names it so.
  bool is_labelled(const std::string& label) const { return labels_.contains(label); }

  // See SqlText::names_in_row_tests.
  void expect_row_tests(std::set<std::string> names) { row_tested_ = std::move(names); }

private:
  struct Module;

  std::string declaration() const;
  bool has_text_affinity(size_t index) const;
  bool may_look_up(sqlite3_index_info& request, int place) const;
  void plan(sqlite3_index_info& request);
  // Nothing for all rows in the file's order.
  std::optional<std::span<const uint32_t>> find_rows(size_t number, Arguments key);

  struct Key {
    size_t column;
    bool is_binary;
    bool matches_null; // IS, not =
  };
  struct Plan {
    std::vector<Key> keys{};
    bool by_rowid = false;
  };

  tables::Table table_;
  std::vector<std::string> names_;
  std::vector<Taint> taints_;
  std::vector<const tables::Column*> columns_;
  Connection* connection_ = nullptr;
  Origins* origins_ = nullptr;
  bool is_used_ = false;
  std::set<std::string> labels_;
  std::set<std::string> row_tested_;
  std::vector<Plan> plans_;
  std::vector<RowIndex::Part> sought_parts_;
  std::vector<Value> sought_values_;
  std::map<std::vector<RowIndex::Part>, RowIndex> indexes_;
};

} // namespace assay::sql
