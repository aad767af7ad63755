// What a database holds, and which of it the mask covers.
#pragma once

#include "masks/column_mask.hpp"
#include "sql/sql_text.hpp"
#include "sql/sqlite/database_file.hpp"
#include "sql/sqlite/flow.hpp"

#include <array>

namespace assay::sql {

struct StoredColumn {
  std::string name;
  std::string type;
  bool not_null = false;
  Json fallback{};      // the text of its DEFAULT
  int key_position = 0; // in the primary key, from 1
  bool is_hidden = false;
  bool is_generated = false;
  bool is_stored = true;

  ColumnMask plan{};
  Taint::Extent masked = Taint::Extent::none; // by the view that stands for its table
  Taint::Extent found = Taint::Extent::none;  // in a sample or a search, unless it is masked whole
  bool is_searched = false;
};

// The columns that a statement may read only through a view, by database, table and name, with
// what has been found in each.
using Covered = std::map<std::array<std::string, 3>, Taint::Extent>;

struct Relation {
  enum class Kind : uint8_t { table, view, virtual_table, shadow, internal };

  std::string name;
  Kind kind = Kind::table;
  std::string sql{};
  int root_page = 0;
  Relation* owner = nullptr; // the virtual table whose name its own starts with

  // Set by `describe`.
  bool is_described = false;
  SqlText definition{};
  std::vector<StoredColumn> columns{};
  std::string problem{}; // why it cannot be read

  // Set by `examine`.
  bool is_examined = false;
  std::string masked_field{};           // one that reading it could reveal, if any
  std::vector<int> revealing_indexes{}; // root pages of those that a masked value orders or picks
  bool is_stored_in_masked_order = false;

  bool has_rowid() const;
  bool is_guarded() const { return !masked_field.empty(); }
  bool is_the_users() const { return kind != Kind::shadow && kind != Kind::internal; }
  const StoredColumn* column(std::string_view column_name) const;
};

// Its statements are Assay's own, so the connection must still trust them.
class Database {
public:
  // A table or one of its indexes, with the columns in the order in which it stores them.
  struct Tree {
    Relation* table = nullptr;
    std::vector<StoredColumn*> columns{}; // null for a rowid or an expression
    bool has_expression = false;
  };

  // The file must be open as the schema `name`.
  Database(const Mask& mask, const DatabaseFile& file, Connection& connection, std::string name);

  const std::string& name() const { return name_; }
  const Mask& mask() const { return mask_; }
  const DatabaseFile& file() const { return file_; }
  std::vector<Relation>& relations() { return relations_; }
  const std::vector<Relation>& relations() const { return relations_; }
  Relation* find(std::string_view table);
  std::string qualified(const Relation& relation) const;

  int64_t count_rows(const Relation& table) const;
  // These terms of every row, in the order in which the table stores them.
  Statement select(const Relation& table, const std::string& terms) const;
  // These terms of at most `rows` rows, from both ends of a table.
  Statement sample(const Relation& table, const std::string& terms, size_t rows) const;
  const Tree& tree_at(int root_page);
  Statement pragma(std::string_view pragma_name, std::string_view argument) const;

  // Finds its columns, and plans their masks from a sample.
  Relation& describe(Relation& relation);
  // Describes all that `statement` may reach, and works out what needs a view.
  void examine(const SqlText& statement, const Covered& covered);
  // Looks for spans in every row of these columns, unless it knows already.
  void search(Relation& table, std::vector<StoredColumn*> columns) const;
  // The name of some column that passes `test`, or nothing.
  std::string masked_column(const std::function<bool(const Relation&, const StoredColumn&)>& test);

private:
  void read_columns(Relation& relation) const;
  std::vector<detect::ColumnSample> sample_columns(const Relation& relation) const;
  void plan_masks(Relation& relation);
  void remember(const Relation& relation) const;
  void mask_foreign_keys(Relation& table);
  void mask_generated(Relation& table) const;
  void cover_columns(Relation& relation, const Covered& covered) const;
  void find_revealing_order(Relation& table) const;
  std::vector<Relation*> mentioned_in(const SqlText& text);
  std::vector<Relation*> dependencies(Relation& relation);

  Mask mask_;
  const DatabaseFile& file_;
  Connection& connection_;
  std::string name_;
  std::string version_; // of what the transaction reads
  std::vector<Relation> relations_;
  std::map<int, Tree> trees_;
  std::map<std::string, size_t> places_; // by name in lower case
};

// A CREATE statement without the literals and comments of the parts that name a masked field.
std::string without_masked_literals(const Mask& mask, const std::string& sql);

} // namespace assay::sql
