#include "sql/sqlite/database.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <utility>

namespace assay::sql {
namespace {

using Kind = Relation::Kind;

bool is_shadow_suffix(std::string_view suffix) {
  static const std::vector<std::string> suffixes{"config", "content",  "data",   "docsize",
                                                 "idx",    "node",     "parent", "rowid",
                                                 "segdir", "segments", "stat"};
  return contains(suffixes, suffix);
}

} // namespace

const StoredColumn* Relation::column(std::string_view column_name) const {
  const std::string wanted = ascii_lower(column_name);
  const auto found = std::ranges::find_if(columns, [&](const StoredColumn& candidate) {
    return candidate.name.size() == wanted.size() && ascii_lower(candidate.name) == wanted;
  });
  return found != columns.end() ? &*found : nullptr;
}

bool Relation::has_rowid() const {
  const auto& tokens = definition.tokens();
  return kind != Kind::view &&
         std::ranges::adjacent_find(tokens, [](const Token& first, const Token& second) {
           return first.is("without") && second.is("rowid");
         }) == tokens.end();
}

Database::Database(const Mask& mask, const DatabaseFile& file, Connection& connection,
                   std::string name)
    : mask_(mask.for_file(file.path())), file_(file), connection_(connection),
      name_(std::move(name)) {
  for (Statement row = connection.prepare(
           fmt::format("SELECT name, type = 'view', rootpage, sql FROM {}.sqlite_master WHERE type "
                       "IN ('table', 'view') ORDER BY name",
                       quote_name(name_)));
       row.step();) {
    const std::string key = ascii_lower(row.text(0));
    const auto root_page = static_cast<int>(row.integer(2));
    places_[key] = relations_.size();
    relations_.push_back({row.text(0),
                          key.starts_with("sqlite_") ? Kind::internal
                          : row.integer(1) != 0      ? Kind::view
                          : root_page == 0           ? Kind::virtual_table
                                                     : Kind::table,
                          row.text(3), root_page});
  }
  // The first read has begun the transaction.
  version_ = file.version();
  version_ += version_.empty() ? "" : file.path();
  for (Relation& owner : relations_) {
    const std::string prefix = ascii_lower(owner.name) + '_';
    for (auto at = places_.lower_bound(prefix);
         owner.kind == Kind::virtual_table && at != places_.end() && at->first.starts_with(prefix);
         ++at) {
      if (Relation& part = relations_[at->second]; part.kind == Kind::table) {
        part.owner = &owner;
        part.kind = is_shadow_suffix(at->first.substr(prefix.size())) ? Kind::shadow : Kind::table;
      }
    }
  }
}

Relation* Database::find(std::string_view table) {
  const auto found = places_.find(ascii_lower(table));
  return found != places_.end() ? &relations_[found->second] : nullptr;
}

std::string Database::qualified(const Relation& relation) const {
  return quote_name(name_) + '.' + quote_name(relation.name);
}

int64_t Database::count_rows(const Relation& table) const {
  Statement count = connection_.prepare("SELECT count(*) FROM " + qualified(table));
  count.step();
  return count.integer(0);
}

Statement Database::select(const Relation& table, const std::string& terms) const {
  return connection_.prepare(fmt::format("SELECT {} FROM {} NOT INDEXED", terms, qualified(table)));
}

Statement Database::sample(const Relation& table, const std::string& terms, size_t rows) const {
  const std::string all = fmt::format("SELECT {} FROM {} NOT INDEXED", terms, qualified(table));
  if (table.kind != Kind::table || !table.has_rowid()) {
    return connection_.prepare(fmt::format("{} LIMIT {}", all, rows));
  }
  return connection_.prepare(fmt::format(
      "SELECT * FROM ({0} LIMIT {1}) UNION ALL SELECT * FROM ({0} WHERE _rowid_ > (SELECT _rowid_ "
      "FROM {2} NOT INDEXED LIMIT 1 OFFSET {1} - 1) ORDER BY _rowid_ DESC LIMIT {1})",
      all, rows / 2, qualified(table)));
}

const Database::Tree& Database::tree_at(int root_page) {
  const auto [entry, is_new] = trees_.try_emplace(root_page);
  Tree& tree = entry->second;
  if (!is_new) {
    return tree;
  }
  Statement row = connection_.prepare(
      fmt::format("SELECT name, tbl_name FROM {}.sqlite_master WHERE rootpage = {}",
                  quote_name(name_), root_page));
  tree.table = row.step() ? find(row.text(1)) : nullptr;
  if (tree.table == nullptr) {
    return tree;
  }
  std::vector<StoredColumn>& columns = describe(*tree.table).columns;
  // A table WITHOUT ROWID answers as an index.
  for (Statement part = pragma("index_xinfo", row.text(0)); part.step();) {
    tree.has_expression = tree.has_expression || part.integer(1) == -2;
    tree.columns.push_back(part.integer(1) >= 0 ? &columns.at(part.integer(1)) : nullptr);
  }
  for (const bool is_index = !tree.columns.empty(); StoredColumn & column : columns) {
    if (!is_index && column.is_stored) {
      tree.columns.push_back(&column);
    }
  }
  return tree;
}

Statement Database::pragma(std::string_view pragma_name, std::string_view argument) const {
  return connection_.prepare(
      fmt::format("PRAGMA {}.{}({})", quote_name(name_), pragma_name, quote_name(argument)));
}

Relation& Database::describe(Relation& relation) {
  if (std::exchange(relation.is_described, true)) {
    return relation;
  }
  relation.definition = SqlText(relation.sql);
  try {
    read_columns(relation);
    plan_masks(relation);
  } catch (const SqliteError& error) {
    if (error.status() != SQLITE_ERROR) {
      throw;
    }
    relation.problem = error.what();
  }
  return relation;
}

void Database::read_columns(Relation& relation) const {
  for (Statement row = pragma("table_xinfo", relation.name); row.step();) {
    // A virtual table's hidden columns are switches, and one has the table's own name.
    const bool is_hidden = row.integer(6) == 1;
    relation.columns.push_back({.name = row.text(1),
                                .type = row.text(2),
                                .not_null = row.integer(3) != 0,
                                .fallback = row[4].is_null() ? Json() : Json(row.text(4)),
                                .key_position = static_cast<int>(row.integer(5)),
                                .is_hidden = is_hidden,
                                .is_generated = row.integer(6) > 1,
                                .is_stored = row.integer(6) != 2});
  }
}

} // namespace assay::sql
