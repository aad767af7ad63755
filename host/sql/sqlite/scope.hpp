// The tables that one statement can see, set up on one connection with the masks in place.
#pragma once

#include "sql/sqlite/masked_views.hpp"
#include "sql/sqlite/table_columns.hpp"

namespace assay::sql {

class Scope {
public:
  // `databases` are those among the request's sources. The connection is locked when this returns.
  Scope(const JobContext& context, const QueryRequest& request,
        const std::vector<Source>& databases, const SqlText& statement, Masking masking,
        const Covered& covered);

  Connection& connection() { return databases_.connection(); }
  OpenDatabases& databases() { return databases_; }
  MaskedViews& views() { return views_; }
  const MaskedViews& views() const { return views_; }
  const Origins& origins() const { return origins_; }
  // The statement, with names that lead past the views or to no real schema redirected.
  const SqlText& statement() const { return statement_; }

  TableColumns& columns() { return columns_; }
  // Whether the statement, or a view that it may read, has an ORDER BY.
  bool has_order() const { return has_order_; }

  // Those that the statement has, such as `oid`.
  const std::vector<std::string>& rowid_names() const { return rowid_names_; }

  // Refuses a program that opens what it may not.
  Trace trace(Program program);
  std::vector<TableRead> tables_read();
  // `error` with the nearest real names, or with why a table may not be used.
  [[noreturn]] void explain(const SqliteError& error);

private:
  // A table of some source.
  struct Entry {
    std::string source;
    std::string name;
    Database* database = nullptr;
    const Relation* relation = nullptr;
    const GivenTable* outline = nullptr;
    VirtualTable* loaded = nullptr;
    bool is_whole_source = false;
    bool is_read = false;

    std::vector<std::string> column_names() const;
  };

  void list_entries(const std::vector<GivenSource>& sources);
  bool is_ambiguous(const std::string& name) const;
  std::string temporary_name(const Entry& entry) const;
  void add_loaded(Entry& entry, const SqlText& statement);
  void add_stored(const Entry& entry);
  void bar(const std::string& name, Error reason);
  void bar_ambiguous_names();
  bool reaches(const SqlText& statement, std::string_view name) const;
  void withhold_internals(const SqlText& statement);
  void copy_schema(const SqlText& statement);
  std::string redirected(const SqlText& text, size_t first = 0, const std::string& home = {}) const;
  std::optional<Replacement> redirected_table(const SqlText& text, size_t at,
                                              const std::string& home) const;
  void require_not_withheld(const std::string& table) const;
  [[noreturn]] void refuse_rowid(const Entry& entry) const;
  void check_read(const Connection::Read& read);

  const Mask unmasked_;
  const Mask& mask_;
  Masking masking_;
  OpenDatabases databases_;
  Origins origins_;
  MaskedViews views_;
  std::deque<VirtualTable> loaded_;
  TableColumns columns_;
  std::vector<Entry> entries_;
  std::multimap<std::string, size_t> by_name_; // in lower case
  std::vector<Error> bars_;
  std::map<std::string, std::string> withheld_; // with the reason
  std::map<std::string, int> argument_counts_;
  bool has_order_;
  std::vector<std::string> rowid_names_;
  bool reads_unnamed_columns_ = false;
  bool has_schema_copy_ = false;
  bool hides_definitions_ = false;
  bool has_views_ = false;
  SqlText statement_;
};

} // namespace assay::sql
