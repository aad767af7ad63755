// What a scope tells of a statement: the tables that it read, or how to mend it.
#include "base/text.hpp"
#include "sql/sqlite/scope.hpp"

#include <algorithm>
#include <optional>

namespace assay::sql {
namespace {

constexpr size_t names_listed = 40;
// Counting a table's rows for the receipt takes a pass over its pages.
constexpr uint64_t largest_counted_file = uint64_t{16} << 20U;

std::optional<std::string> after(std::string_view message, std::string_view start) {
  return message.starts_with(start) ? std::optional(std::string(message.substr(start.size())))
                                    : std::nullopt;
}

std::string last_part(const std::string& name) { return name.substr(name.rfind('.') + 1); }

// As it must be written in a statement.
std::string spelled(const std::string& name) {
  const SqlText text(name);
  const bool is_plain = text.size() == 1 && text[0].kind == Token::Kind::word &&
                        text[0].value == name &&
                        sqlite3_keyword_check(name.data(), static_cast<int>(name.size())) == 0;
  return is_plain                              ? name
         : name.find('"') == std::string::npos ? fmt::format("\"{}\"", name)
                                               : quote_name(name);
}

std::string suggestions(const std::string& wrong, std::vector<std::string> names,
                        std::string_view noun) {
  std::vector<std::string> nearest = nearest_names(wrong, names, 3);
  const bool has_more = names.size() > names_listed;
  names.resize(std::min(names.size(), names_listed));
  std::ranges::transform(names, names.begin(), spelled);
  std::ranges::transform(nearest, nearest.begin(), spelled);
  return (names.empty() || noun.empty()
              ? ""
              : fmt::format("; the {} are: {}{}", noun, join(names, ", "), has_more ? ", …" : "")) +
         (nearest.empty() ? "" : fmt::format("; did you mean {}?", join(nearest, " or ")));
}

// What to write for the words of other dialects.
std::string translations(const SqlText& statement) {
  static const std::vector<std::pair<std::vector<std::string>, std::string>> known{
      {{"date_trunc", "date_part", "extract", "year", "month", "to_char", "date_format"},
       "strftime('%Y-%m', x) for parts of a date"},
      {{"interval", "dateadd", "date_add", "date_sub"}, "date(x, '-7 days') to move a date"},
      {{"datediff", "date_diff"}, "julianday(a) - julianday(b) for days between dates"},
      {{"now", "getdate"}, "datetime('now') for the time"},
      {{"string_agg", "listagg", "array_agg"}, "group_concat(x, ',') to gather values"},
      {{"concat"}, "a || b to join text"},
      {{"ilike"}, "LIKE, which ignores letter case"},
      {{"top", "fetch"}, "LIMIT n at the end"},
      {{"qualify"}, "a subquery with WHERE for QUALIFY"},
      {{"show", "describe"}, "SELECT sql FROM sqlite_master for the schema"},
      {{":"}, "CAST(x AS REAL) for x::type"}};
  std::vector<std::string> advice;
  for (const auto& [words, instead] : known) {
    if (std::ranges::any_of(words, [&](const auto& word) { return statement.count(word) > 0; })) {
      advice.push_back(instead);
    }
  }
  return " (the dialect is SQLite's" + (advice.empty() ? "" : ": use " + join(advice, "; ")) + ")";
}

} // namespace

std::vector<TableRead> Scope::tables_read() {
  std::vector<TableRead> tables;
  for (const Entry& entry : entries_) {
    // The authorizer is not told of a table that only USING reads.
    const bool is_joined =
        std::ranges::adjacent_find(
            statement_.tokens(), [&](const Token& first, const Token& second) {
              return (first.is("join") || first.is("from")) && second.value == entry.name;
            }) != statement_.tokens().end();
    if (entry.relation != nullptr ? !(entry.is_read || is_joined) || !entry.relation->is_the_users()
                                  : entry.loaded == nullptr || !entry.loaded->is_used()) {
      continue;
    }
    tables.push_back({entry.source, entry.name});
    if (entry.relation != nullptr && entry.relation->kind == Relation::Kind::table &&
        entry.database->file().size() <= largest_counted_file) {
      tables.back().rows = entry.database->count_rows(*entry.relation);
    }
  }
  return tables;
}

void Scope::explain(const SqliteError& error) {
  const std::string message = error.what();
  if (message.ends_with("may not be modified") || message.starts_with("cannot modify") ||
      message.ends_with("may not be dropped") || message.ends_with("may not be altered") ||
      error.status() == SQLITE_READONLY) {
    refuse_statement(only_reading);
  }
  std::vector<std::string> names;
  if (const auto table = after(message, "no such table: ")) {
    if (const auto number = after(last_part(*table), fmt::format("{}bar_", own_prefix))) {
      throw Error(bars_.at(std::stoul(*number)));
    }
    for (const Entry& entry : entries_) {
      if ((entry.relation == nullptr || entry.relation->is_the_users()) &&
          !contains(names, entry.name)) {
        names.push_back(entry.name);
      }
    }
    fail("{}{}", message, suggestions(last_part(*table), names, "tables"));
  }
  if (const auto column = after(message, "no such column: ")) {
    for (const Entry& entry : entries_) {
      if (entry.relation != nullptr ? entry.relation->is_examined : entry.loaded != nullptr) {
        std::ranges::copy_if(entry.column_names(), std::back_inserter(names),
                             [&](const std::string& name) { return !contains(names, name); });
      }
    }
    const bool is_quoted = statement_.text().find('"' + *column + '"') != std::string::npos;
    fail("{}{}{}", message, is_quoted ? " (text goes in single quotes)" : "",
         suggestions(last_part(*column), names, "columns"));
  }
  if (const auto function = after(message, "no such function: ")) {
    for (Statement row = connection().prepare("PRAGMA function_list"); row.step();) {
      if (!contains(names, row.text(0)) && !row.text(0).starts_with(own_prefix)) {
        names.push_back(row.text(0));
      }
    }
    fail("{}{}{}", message, translations(statement_), suggestions(*function, names, ""));
  }
  if (message == "integer overflow") {
    fail("SQL error: integer overflow; total(x) adds up as a real, and cannot overflow");
  }
  if (message.ends_with("syntax error") || message.starts_with("unrecognized token")) {
    fail("SQL error: {}{}", message, translations(statement_));
  }
  for (const Entry& entry : entries_) {
    if (entry.relation != nullptr && entry.relation->is_guarded() &&
        message == fmt::format("'{}' is not a function", entry.name)) {
      refuse_statement(fmt::format("`{}` cannot be searched without revealing a field: {}",
                                   entry.name, mask_.explain(entry.relation->masked_field)));
    }
  }
  if (message.starts_with("no such module") || message.starts_with("no such collation")) {
    fail("{}; only the program that made the database has it, and the other tables still work",
         message);
  }
  fail("SQL error: {}", message);
}

} // namespace assay::sql
