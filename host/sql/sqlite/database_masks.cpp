// Which of a database's tables and columns the mask covers.
#include "base/text.hpp"
#include "masks/plan.hpp"
#include "sql/sqlite/database.hpp"
#include "sql/sqlite/jsonb.hpp"
#include "sql/sqlite/value_hider.hpp"

#include <algorithm>
#include <deque>
#include <utility>

namespace assay::sql {
namespace {

using Extent = Taint::Extent;
using Kind = Relation::Kind;

// What the rows have shown, by the version of a file and the name of a table. A worker keeps it.
std::map<std::pair<std::string, std::string>, std::vector<StoredColumn>>& remembered() {
  constexpr size_t most_tables = 4096;
  static std::map<std::pair<std::string, std::string>, std::vector<StoredColumn>> tables;
  if (tables.size() >= most_tables) {
    tables.clear();
  }
  return tables;
}

void mask_whole(StoredColumn& column) {
  column.plan.extent = ColumnMask::Extent::whole;
  column.masked = column.plan.has_tokens ? Extent::token : Extent::placeholder;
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

std::vector<detect::ColumnSample> Database::sample_columns(const Relation& relation) const {
  constexpr size_t rows = 4 * detect::sample_size;
  std::vector<detect::ColumnSample> samples;
  std::vector<std::string> terms;
  for (const StoredColumn& column : relation.columns) {
    samples.push_back({column.name, {}});
    terms.push_back(column.is_hidden ? "NULL"
                                     : fmt::format("substr({}, 1, {})", quote_name(column.name),
                                                   longest_sampled));
  }
  if (mask_.detector() == nullptr ||
      (relation.kind != Kind::table && relation.kind != Kind::virtual_table)) {
    return samples;
  }
  for (Statement row = sample(relation, join(terms, ", "), rows); row.step();) {
    for (int place = 0; detect::ColumnSample & column : samples) {
      const Value value = row[place++];
      const auto json = value.kind == Value::Kind::blob ? jsonb_as_text(value.text) : std::nullopt;
      if (const std::string_view text = trim(json ? *json : value.text); !text.empty()) {
        column.values.emplace_back(text);
      }
    }
  }
  for (auto& [name, values] : samples) {
    const size_t filled = values.size();
    for (size_t index = 1; filled > detect::sample_size && index < detect::sample_size; ++index) {
      std::swap(values[index], values[index * filled / detect::sample_size]);
    }
    values.resize(std::min(filled, detect::sample_size));
  }
  return samples;
}

void Database::plan_masks(Relation& relation) {
  if (mask_.empty()) {
    return;
  }
  if (const auto known = remembered().find({version_, relation.name});
      known != remembered().end()) {
    relation.columns = known->second;
    return;
  }
  const std::vector<detect::ColumnSample> samples = sample_columns(relation);
  std::vector<ColumnMask> plan = plan_table(mask_, samples, relation.name);
  for (size_t index = 0; index < plan.size(); ++index) {
    StoredColumn& column = relation.columns[index];
    // A view gets its values from tables that are masked already, so only the owner's names count.
    if (column.is_hidden || (relation.kind == Kind::view && plan[index].reason != named_by_owner)) {
      continue;
    }
    column.plan = std::move(plan[index]);
    if (column.plan.is_whole()) {
      mask_whole(column);
      continue;
    }
    ValueHider hider(mask_.without_tokens(), column.plan);
    for (const std::string& value : samples[index].values) {
      hider.hide(Value::of(value));
    }
    column.found = hider.found();
  }
  if (relation.kind == Kind::table) {
    mask_foreign_keys(relation);
    mask_generated(relation);
  }
  remember(relation);
}

void Database::remember(const Relation& relation) const {
  if (version_.empty()) {
    return;
  }
  // What one statement has covered is not known of the rows.
  const auto [known, is_new] =
      remembered().try_emplace({version_, relation.name}, relation.columns);
  for (size_t index = 0; !is_new && index < relation.columns.size(); ++index) {
    known->second[index].found = relation.columns[index].found;
    known->second[index].is_searched = relation.columns[index].is_searched;
  }
}

// A column that refers to a masked one holds the same values.
void Database::mask_foreign_keys(Relation& table) {
  for (Statement key = pragma("foreign_key_list", table.name); key.step();) {
    Relation* referred = find(key.text(2));
    const auto own = std::ranges::find(table.columns, key.text(3), &StoredColumn::name);
    if (referred == nullptr || own == table.columns.end() ||
        own->plan.extent == ColumnMask::Extent::none) {
      continue;
    }
    const Relation& parent = describe(*referred);
    for (const StoredColumn& target : parent.columns) {
      if (target.plan.is_whole() && (key[4].is_null() ? target.key_position == key.integer(1) + 1
                                                      : &target == parent.column(key.text(4)))) {
        own->plan = target.plan;
        own->plan.name = own->name;
        own->plan.reason = "it refers to a masked column";
        mask_whole(*own);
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
      if (column.is_generated && !column.plan.is_whole() &&
          !masked_name(mask_, text, part, table).empty()) {
        column.plan.reason = "it is generated from a masked column";
        mask_whole(column);
        grew = true;
      }
    }
  }
}

void Database::search(Relation& table, std::vector<StoredColumn*> columns) const {
  constexpr size_t most_tests = 200; // SQLite bounds the depth of an expression
  std::erase_if(columns, [](const StoredColumn* column) {
    return column->is_searched || column->found != Extent::none;
  });
  if (columns.empty()) {
    return;
  }
  std::deque<StoredReader> readers;
  std::vector<std::string> terms;
  std::vector<std::string> tests; // which skip rows of numbers
  for (const StoredColumn* column : columns) {
    readers.emplace_back(mask_.without_tokens(), table, *column, terms);
    tests.push_back(column->plan.label_column ? "1"
                                              : quote_name(column->name) + " >= '' COLLATE BINARY");
  }
  size_t left = columns.size();
  for (Statement row = connection_.prepare(
           fmt::format("SELECT {} FROM {} WHERE {}", join(terms, ", "), qualified(table),
                       tests.size() > most_tests ? "1" : '+' + join(tests, " OR +")));
       left > 0 && row.step();) {
    for (StoredReader& reader : readers) {
      if (reader.span_count() == 0) {
        reader.read(row);
        left -= reader.span_count() > 0 ? 1 : 0;
      }
    }
  }
  for (size_t place = 0; place < columns.size(); ++place) {
    columns[place]->found = readers[place].found();
    columns[place]->is_searched = true;
  }
  remember(table);
}

// A program does not show what a virtual table does with its columns, so all are searched.
void Database::cover_columns(Relation& relation, const Covered& covered) const {
  std::vector<StoredColumn*> unseen;
  for (StoredColumn& column : relation.columns) {
    if (const auto found = covered.find({name_, relation.name, column.name});
        found != covered.end()) {
      column.found = found->second;
      column.masked = std::max({column.masked, column.found, Extent::spans});
    } else if (relation.kind == Kind::virtual_table &&
               column.plan.extent == ColumnMask::Extent::spans) {
      unseen.push_back(&column);
    }
  }
  search(relation, unseen);
  for (StoredColumn* column : unseen) {
    column->masked = column->found;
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

void Database::examine(const SqlText& statement, const Covered& covered) {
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
    if (relation->problem.empty()) {
      cover_columns(*relation, covered);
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
      if (test(relation, column)) {
        return column.name;
      }
    }
  }
  return {};
}

} // namespace assay::sql
