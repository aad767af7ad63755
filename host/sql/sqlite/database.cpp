#include "sql/sqlite/database.hpp"

#include "base/text.hpp"
#include "masks/plan.hpp"
#include "masks/stand_ins.hpp"
#include "sql/sqlite/masked_rows.hpp"

#include <algorithm>

namespace assay::sql {
namespace {

using Extent = Mark::Extent;
using Kind = Relation::Kind;

constexpr size_t remembered_tables = 4096;

bool is_shadow_suffix(std::string_view suffix) {
  static const std::vector<std::string> suffixes{"config", "content",  "data",   "docsize",
                                                 "idx",    "node",     "parent", "rowid",
                                                 "segdir", "segments", "stat"};
  return contains(suffixes, suffix);
}

size_t first_parenthesis(const SqlText& text) {
  size_t at = 0;
  while (at < text.size() && !text[at].is("(")) {
    ++at;
  }
  return at;
}

// The first masked name, or masked column of `table`, among these tokens.
std::string masked_name(const Mask& mask, const SqlText& text, TokenRange range,
                        const Relation& table = {}) {
  for (size_t at = range.first; at < range.last; ++at) {
    const StoredColumn* column = table.column(text[at].value);
    if (text[at].may_be_name() &&
        (column != nullptr ? column->masked != Extent::none : mask.hides(text[at].value))) {
      return text[at].value;
    }
  }
  return {};
}

// In a column's definition, the numbers before its first constraint belong to its type.
std::string without_literals(const SqlText& text, TokenRange range, bool is_column) {
  std::string result;
  bool in_type = is_column;
  for (size_t at = range.first; at < range.last; ++at) {
    const Token& token = text[at];
    in_type = in_type && !token.is("default") && !token.is("check") && !token.is("as");
    const bool is_default = text[at - 1].is("default") && token.kind == Token::Kind::quoted;
    const bool is_literal = token.kind == Token::Kind::string || token.kind == Token::Kind::number;
    result += at > range.first && text[at - 1].end < token.begin ? " " : "";
    result += is_default || (is_literal && !in_type)
                  ? quote_text(Mask::placeholder)
                  : text.text().substr(token.begin, token.end - token.begin);
  }
  return result;
}

} // namespace

std::string without_masked_literals(const Mask& mask, const std::string& sql) {
  const SqlText text(sql);
  std::vector<TokenRange> parts{{0, text.size()}};
  const bool is_table = text[1].is("table");
  if (is_table) {
    parts = text.items_in(first_parenthesis(text));
  }
  std::vector<Replacement> replacements;
  for (const TokenRange part : parts) {
    if (!masked_name(mask, text, part).empty()) {
      replacements.push_back({part, without_literals(text, part, is_table)});
    }
  }
  if (replacements.empty()) {
    return without_spans(mask, sql);
  }
  // A comment beside a column often holds an example of its values.
  const SqlText cleared(text.replaced(replacements));
  std::string result;
  for (size_t at = 0; at < cleared.size(); ++at) {
    const size_t gap_begin = at > 0 ? cleared[at - 1].end : 0;
    const std::string gap = cleared.text().substr(gap_begin, cleared[at].begin - gap_begin);
    result += trim(gap).empty() ? gap : " ";
    result += cleared.text().substr(cleared[at].begin, cleared[at].end - cleared[at].begin);
  }
  return without_spans(mask, result);
}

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
    : mask_(mask), file_(file), connection_(connection), name_(std::move(name)) {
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

const Relation* Database::find(std::string_view table) const {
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

Statement Database::sample(const Relation& table, const std::string& terms, size_t rows) const {
  const std::string select = fmt::format("SELECT {} FROM {} NOT INDEXED", terms, qualified(table));
  if (table.kind != Kind::table || !table.has_rowid()) {
    return connection_.prepare(fmt::format("{} LIMIT {}", select, rows));
  }
  return connection_.prepare(fmt::format(
      "SELECT * FROM ({0} LIMIT {1}) UNION ALL SELECT * FROM ({0} WHERE _rowid_ > (SELECT _rowid_ "
      "FROM {2} NOT INDEXED LIMIT 1 OFFSET {1} - 1) ORDER BY _rowid_ DESC LIMIT {1})",
      select, rows / 2, qualified(table)));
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
  const auto place = row.step() ? places_.find(ascii_lower(row.text(1))) : places_.end();
  if (place == places_.end()) {
    return tree;
  }
  tree.table = &describe(relations_[place->second]);
  std::vector<StoredColumn>& columns = tree.table->columns;
  // A table WITHOUT ROWID answers as an index.
  for (Statement part = pragma("index_xinfo", row.text(0)); part.step();) {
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
  if (!mask_.empty() && relation.kind == Kind::table) {
    mask_foreign_keys(relation);
    mask_generated(relation);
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

// A view gets its values from tables that are masked already, so only the owner's names count.
void Database::plan_masks(Relation& relation) const {
  const bool is_view = relation.kind == Kind::view;
  const std::vector<ColumnMask> plan = plan_table(
      mask_, sample_columns(mask_, connection_, relation, qualified(relation)), relation.name);
  for (size_t index = 0; StoredColumn & column : relation.columns) {
    column.plan = plan[index++];
    if (column.is_hidden || (is_view && column.plan.reason != named_by_owner)) {
      column.plan = {column.name};
    }
    column.masked = column.plan.is_whole() ? Extent::placeholder : Extent::none;
  }
}

// A column that refers to a masked one holds the same values.
void Database::mask_foreign_keys(Relation& table) const {
  for (Statement key = pragma("foreign_key_list", table.name); key.step();) {
    std::string target = key.text(4);
    if (const Relation* parent = find(key.text(2));
        target.empty() && parent != nullptr && parent->kind == Kind::table) {
      for (Statement column = pragma("table_info", parent->name); column.step();) {
        target = column.integer(5) == key.integer(1) + 1 ? column.text(1) : target;
      }
    }
    for (StoredColumn& column : table.columns) {
      if (column.name == key.text(3) && mask_.hides(target)) {
        column.masked = Extent::placeholder;
      }
    }
  }
}

void Database::mask_generated(Relation& table) const {
  if (std::ranges::none_of(table.columns, &StoredColumn::is_generated)) {
    return;
  }
  const SqlText& text = table.definition;
  const std::vector<TokenRange> parts = text.items_in(first_parenthesis(text));
  for (bool grew = true; std::exchange(grew, false);) {
    for (size_t index = 0; index < table.columns.size(); ++index) {
      StoredColumn& column = table.columns[index];
      const bool is_found = index < parts.size() && text[parts[index].first].value == column.name;
      const TokenRange part = is_found ? parts[index] : TokenRange{0, text.size()};
      if (column.is_generated && column.masked != Extent::placeholder &&
          !masked_name(mask_, text, part, table).empty()) {
        column.masked = Extent::placeholder;
        grew = true;
      }
    }
  }
}

void Database::mask_by_rows(Relation& relation) const {
  // It takes a pass over the table, so a worker keeps the answer while the file stays the same.
  static std::map<std::pair<std::string, std::string>, MaskedByRows> remembered;
  const std::pair key{version_, relation.name};
  const auto known = remembered.find(key);
  const MaskedByRows found =
      known != remembered.end()
          ? known->second
          : find_masked_by_rows(mask_, connection_, relation, qualified(relation));
  if (remembered.size() >= remembered_tables) {
    remembered.clear();
  }
  if (!key.first.empty()) {
    remembered[key] = found;
  }
  for (const auto& [index, extent] : found) {
    relation.columns[index].masked = extent;
  }
  mask_generated(relation);
}

void Database::find_revealing_order(Relation& table) const {
  table.is_stored_in_masked_order = std::ranges::any_of(table.columns, [](const auto& column) {
    return column.key_position > 0 && column.masked != Extent::none;
  });
  for (Statement index = connection_.prepare(
           fmt::format("SELECT m.name, m.rootpage, m.sql FROM {}.sqlite_master m WHERE m.type = "
                       "'index' AND m.tbl_name = {} COLLATE NOCASE",
                       quote_name(name_), quote_text(table.name)));
       index.step();) {
    const SqlText text(index.text(2));
    bool reveals = !masked_name(mask_, text, {first_parenthesis(text), text.size()}, table).empty();
    for (Statement part = pragma("index_info", index.text(0)); part.step();) {
      const StoredColumn* column = table.column(part.text(2));
      reveals = reveals || (column != nullptr && column->masked != Extent::none);
    }
    if (reveals) {
      table.revealing_indexes.push_back(static_cast<int>(index.integer(1)));
    }
  }
  // A key with an index of its own leaves the rows in the order in which they came.
  for (Statement index = pragma("index_list", table.name); index.step();) {
    if (index.text(3) == "pk" && table.has_rowid()) {
      table.is_stored_in_masked_order = false;
    }
  }
}

std::vector<Relation*> Database::mentioned_in(const SqlText& text) {
  std::vector<Relation*> found;
  for (const std::string& mentioned : text.names()) {
    if (const auto place = places_.find(mentioned); place != places_.end()) {
      found.push_back(&relations_[place->second]);
    }
  }
  return found;
}

// Those whose values it may hold.
std::vector<Relation*> Database::dependencies(Relation& relation) {
  if (relation.kind == Kind::view || relation.kind == Kind::virtual_table) {
    return mentioned_in(describe(relation).definition);
  }
  const bool is_part = relation.owner != nullptr && (relation.kind == Kind::shadow ||
                                                     !describe(*relation.owner).problem.empty());
  return is_part ? std::vector{relation.owner} : std::vector<Relation*>{};
}

void Database::examine(const SqlText& statement) {
  std::vector<Relation*> reached;
  for (std::vector<Relation*> waiting = mentioned_in(statement); !waiting.empty();) {
    Relation& relation = *waiting.back();
    waiting.pop_back();
    if (!std::exchange(relation.is_examined, true)) {
      reached.push_back(&describe(relation));
      std::ranges::copy(dependencies(relation), std::back_inserter(waiting));
    }
  }
  if (mask_.empty() || statement.is_pragma()) {
    return;
  }
  for (Relation* relation : reached) {
    const bool holds_rows = relation->kind == Kind::table || relation->kind == Kind::virtual_table;
    if (holds_rows && relation->problem.empty()) {
      mask_by_rows(*relation);
    }
    for (const StoredColumn& column : relation->columns) {
      if (column.masked != Extent::none && !relation->is_guarded()) {
        relation->masked_field = column.name;
      }
    }
    if (relation->is_guarded() && relation->kind == Kind::table) {
      find_revealing_order(*relation);
    } else if (!relation->problem.empty() && relation->kind == Kind::virtual_table) {
      relation->masked_field =
          masked_name(mask_, relation->definition, {0, relation->definition.size()});
    }
  }
  for (bool grew = true; std::exchange(grew, false);) {
    for (Relation* relation : reached) {
      for (const Relation* needed : dependencies(*relation)) {
        if (needed->is_guarded() && !relation->is_guarded()) {
          relation->masked_field = needed->masked_field;
          grew = true;
        }
      }
    }
  }
}

std::string
Database::masked_column(const std::function<bool(const Relation&, const StoredColumn&)>& test) {
  for (Relation& relation : relations_) {
    for (const StoredColumn& column : describe(relation).columns) {
      if (column.masked == Extent::placeholder && test(relation, column)) {
        return column.name;
      }
    }
  }
  return {};
}

} // namespace assay::sql
