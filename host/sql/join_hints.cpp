#include "sql/join_hints.hpp"

#include "base/text.hpp"
#include "sql/hints.hpp"
#include "workers/host.hpp"

#include <algorithm>

namespace assay::sql {
namespace {

using tables::ColumnType;
using tables::Hint;
using tables::Value;

// Servers limit the length of a statement.
constexpr size_t most_keys = 20000;
constexpr size_t most_key_bytes = 250000;

struct KeysRequest {
  tables::LoadedTable table;
  uint32_t column;
};

// The column's values as a list or, if they are too many, as a range.
std::vector<Hint> keys_of(JobContext& /*context*/, const KeysRequest& request) {
  const tables::Table table(request.table);
  const tables::Column* column = table.column(request.column);
  if (column == nullptr || column->is_masked()) {
    return {};
  }
  const ColumnType type = column->type();
  if (type != ColumnType::integer && type != ColumnType::date && type != ColumnType::text) {
    return {};
  }
  Hint list{.comparison = Hint::Comparison::one_of, .is_text = type == ColumnType::text};
  size_t bytes = 0;
  int64_t lowest = INT64_MAX;
  int64_t highest = INT64_MIN;
  const auto fits = [&] { return list.values.size() <= most_keys && bytes <= most_key_bytes; };
  for (uint32_t code = 1; code < column->entry_count(); ++code) {
    const Value key = column->entry(code);
    if (type == ColumnType::integer) {
      // Anything else is an odd cell, which is NULL to the engine.
      if (key.kind != Value::Kind::integer) {
        continue;
      }
      lowest = std::min(lowest, key.integer);
      highest = std::max(highest, key.integer);
    }
    if (fits()) {
      bytes += list.values.emplace_back(canonical_text(key)).size();
    }
  }
  if (fits()) {
    return {std::move(list)};
  }
  if (type != ColumnType::integer) {
    return {};
  }
  return {{.comparison = Hint::Comparison::at_least, .value = std::to_string(lowest)},
          {.comparison = Hint::Comparison::at_most, .value = std::to_string(highest)}};
}

const Job keys_job{"join keys", keys_of};

bool starts_a_join(const SqlText& text, size_t at) {
  return text[at].is_any({",", "join", "inner", "cross"}) ||
         (text[at].is("left") && !text[at + 1].is("("));
}

bool has_other_joins(const SqlText& text) {
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at].is_any({"asof", "positional", "semi", "anti", "natural", "full", "lateral"}) ||
        (text[at].is("right") && !text[at + 1].is("("))) {
      return true;
    }
  }
  return false;
}

} // namespace

JoinHints::JoinHints(const SqlText& text, const std::vector<GivenSource>& sources) : text_(text) {
  if (!is_one_plain_select(text) || has_other_joins(text) || !read_from_clause(sources)) {
    joined_.clear();
    equalities_.clear();
    return;
  }
  for (const Condition& condition : conditions_) {
    for (const TokenRange& test : conjuncts(text, condition.tokens)) {
      read_test(test, condition);
    }
  }
}

bool JoinHints::read_from_clause(const std::vector<GivenSource>& sources) {
  size_t at = 0;
  const auto take = [&](std::string_view word) { return text_[at].is(word) && ++at > 0; };
  while (!take("from")) {
    ++at;
  }
  bool is_read = read_table(sources, at);
  while (is_read && starts_a_join(text_, at)) {
    if (take(",") || (take("cross") && take("join"))) {
      is_read = read_table(sources, at);
      continue;
    }
    const bool is_left = take("left");
    take(is_left ? "outer" : "inner");
    is_read = take("join") && read_table(sources, at) && read_join_condition(at, is_left);
  }
  if (is_read && take("where")) {
    conditions_.push_back({{at, text_.size()}, joined_.size(), nullptr});
    return true;
  }
  return is_read && ends_conditions(text_[at]);
}

// A table that stands twice is loaded once, so no test of one use may narrow it.
bool JoinHints::read_table(const std::vector<GivenSource>& sources, size_t& at) {
  const std::string schema = text_[at + 1].is(".") ? text_[std::exchange(at, at + 2)].key : "main";
  const Token& name = text_[at++];
  std::vector<const GivenTable*> meant;
  for (const auto& [source, tables] : sources) {
    for (const GivenTable& table : tables) {
      if ((schema == "main" || schema == ascii_lower(source.name)) &&
          names_of(source, table).contains(name.key)) {
        meant.push_back(&table);
      }
    }
  }
  if (!name.is_identifier() || meant.size() != 1 ||
      std::ranges::count(joined_, meant.front(), &Joined::table) > 0) {
    return false;
  }
  at += text_[at].is("as") ? 1 : 0;
  const bool has_alias = text_[at].is_identifier() && !starts_a_join(text_, at) &&
                         !text_[at].is_any({"on", "using", "where"}) && !ends_conditions(text_[at]);
  joined_.push_back({meant.front(), has_alias ? text_[at++].key : name.key});
  return true;
}

bool JoinHints::read_join_condition(size_t& at, bool is_left) {
  const GivenTable* only = is_left ? joined_.back().table : nullptr;
  if (text_[at].is("using") && text_[at + 1].is("(")) {
    const std::span<const Joined> all = joined_;
    for (const TokenRange& item : text_.items_in(at + 1)) {
      const auto left = column_named("", text_[item.first].key, all.first(all.size() - 1));
      const auto right = column_named("", text_[item.first].key, all.last(1));
      if (left && right) {
        add_equality(*left, *right, only);
      }
    }
    at = text_.closing(at + 1) + 1;
    return true;
  }
  if (!text_[at].is("on")) {
    return false;
  }
  const size_t first = ++at;
  // After a dot, even a keyword is a name.
  while (at < text_.size() &&
         (text_[at - 1].is(".") ||
          !(starts_a_join(text_, at) || text_[at].is("where") || ends_conditions(text_[at])))) {
    at = (text_[at].is("(") ? text_.closing(at) : at) + 1;
  }
  conditions_.push_back({{first, at}, joined_.size(), only});
  return true;
}

void JoinHints::read_test(TokenRange test, const Condition& condition) {
  size_t at = test.first;
  const std::optional<Column> column = read_column(at, condition.tables_in_scope);
  if (!column) {
    return;
  }
  for (Hint& hint : read_comparison(text_, {at, test.last})) {
    // A left join makes NULLs of the rows that are left out, and those would pass.
    const bool may_pass_gaps = hint.comparison == Hint::Comparison::is_null && joined_.size() > 1;
    if (!may_pass_gaps && (condition.only == nullptr || condition.only == column->table)) {
      hint.column = column->index;
      tests_.emplace(column->table, std::move(hint));
    }
  }
  if (text_[at++].is("=")) {
    const std::optional<Column> other = read_column(at, condition.tables_in_scope);
    if (other && at == test.last) {
      add_equality(*column, *other, condition.only);
    }
  }
}

std::optional<JoinHints::Column> JoinHints::read_column(size_t& at, size_t tables_in_scope) const {
  const bool is_qualified = text_[at].is_identifier() && text_[at + 1].is(".");
  const std::string qualifier = is_qualified ? text_[std::exchange(at, at + 2)].key : "";
  const Token& name = text_[at++];
  if (!name.is_identifier() || name.is_any({"true", "false", "null"})) {
    return std::nullopt;
  }
  return column_named(qualifier, name.key, std::span(joined_).first(tables_in_scope));
}

// Nothing unless exactly one table has it, and it is not masked.
std::optional<JoinHints::Column> JoinHints::column_named(const std::string& qualifier,
                                                         const std::string& name,
                                                         std::span<const Joined> scope) const {
  std::vector<Column> found;
  for (const auto& [table, own_qualifier] : scope) {
    for (uint32_t index = 0; index < table->columns.size(); ++index) {
      if ((qualifier.empty() || qualifier == own_qualifier) &&
          ascii_lower(table->columns[index].name) == name) {
        found.push_back({table, index});
      }
    }
  }
  return found.size() == 1 && !found[0].table->columns[found[0].index].masked
             ? std::optional(found[0])
             : std::nullopt;
}

void JoinHints::add_equality(Column left, Column right, const GivenTable* only) {
  for (const auto& pair : {std::pair(left, right), std::pair(right, left)}) {
    if (left.table != right.table && (only == nullptr || only == pair.first.table)) {
      equalities_.push_back(pair);
    }
  }
}

bool JoinHints::may_read(const GivenTable& table) const {
  return joined_.empty() || std::ranges::count(joined_, &table, &Joined::table) > 0;
}

std::vector<Hint> JoinHints::tests_of(const GivenTable& table) const {
  std::vector<Hint> hints;
  for (auto [test, end] = tests_.equal_range(&table); test != end; ++test) {
    hints.push_back(test->second);
  }
  return hints;
}

std::vector<Hint> JoinHints::keys_for(const GivenTable& table, Host& host, Control& control) const {
  std::vector<Hint> hints;
  for (const auto& [own, other] : equalities_) {
    if (own.table != &table || !other.table->data) {
      continue;
    }
    const auto& type = table.columns[own.index].stored_type;
    for (Hint& hint : host.workers().run(keys_job, {*other.table->data, other.index}, control)) {
      // The engine has its own way to read text as a date.
      if (!hint.is_text || (type && type->kind == sdk::DataType::Kind::text)) {
        hint.column = own.index;
        hints.push_back(std::move(hint));
      }
    }
  }
  return hints;
}

} // namespace assay::sql
