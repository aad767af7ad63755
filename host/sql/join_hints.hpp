// Which rows of a server's table a statement can need, by its tests and by the keys it joins on.
#pragma once

#include "sql/query_job.hpp"
#include "sql/sql_text.hpp"

namespace assay {
class Control;
class Host;
} // namespace assay

namespace assay::sql {

// It knows one SELECT in DuckDB's dialect, with inner and left joins of plain tables. For any other
// statement it has no hints.
class JoinHints {
public:
  // Both must outlive this, and the tables stay where they are.
  JoinHints(const SqlText& text, const std::vector<GivenSource>& sources);

  // False if its name in the statement is surely that of something else.
  bool may_read(const GivenTable& table) const;
  // Those that the statement's literals give.
  std::vector<tables::Hint> tests_of(const GivenTable& table) const;
  // Those that the values give of the tables that it is joined to, and that have their data.
  std::vector<tables::Hint> keys_for(const GivenTable& table, Host& host, Control& control) const;

private:
  struct Joined {
    const GivenTable* table;
    std::string qualifier;
  };
  struct Column {
    const GivenTable* table;
    uint32_t index;
  };
  struct Condition {
    TokenRange tokens;
    size_t tables_in_scope;
    const GivenTable* only; // that it narrows, as in a left join; null for all
  };

  bool read_from_clause(const std::vector<GivenSource>& sources);
  bool read_table(const std::vector<GivenSource>& sources, size_t& at);
  bool read_join_condition(size_t& at, bool is_left);
  void read_test(TokenRange test, const Condition& condition);
  std::optional<Column> read_column(size_t& at, size_t tables_in_scope) const;
  std::optional<Column> column_named(const std::string& qualifier, const std::string& name,
                                     std::span<const Joined> scope) const;
  void add_equality(Column left, Column right, const GivenTable* only);

  const SqlText& text_;
  std::vector<Joined> joined_;
  std::vector<Condition> conditions_;
  std::multimap<const GivenTable*, tables::Hint> tests_;
  std::vector<std::pair<Column, Column>> equalities_; // the first is narrowed by the second
};

} // namespace assay::sql
