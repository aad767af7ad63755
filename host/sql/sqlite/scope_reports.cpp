// What a scope tells of a statement: the tables that it read, or how to mend it.
#include "base/text.hpp"
#include "sql/sqlite/scope.hpp"
#include "sql/wrong_names.hpp"

#include <algorithm>
#include <optional>

namespace assay::sql {
namespace {

// Counting a table's rows for the receipt takes a pass over its pages.
constexpr uint64_t largest_counted_file = uint64_t{16} << 20U;

std::optional<std::string> after(std::string_view message, std::string_view start) {
  return message.starts_with(start) ? std::optional(std::string(message.substr(start.size())))
                                    : std::nullopt;
}

std::string last_part(const std::string& name) { return name.substr(name.rfind('.') + 1); }

} // namespace

std::vector<TableRead> Scope::tables_read() {
  std::vector<TableRead> tables;
  for (const Entry& entry : entries_) {
    if (entry.relation != nullptr ? !entry.is_read || !entry.relation->is_the_users()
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
  require_not_withheld(last_part(message.substr(message.rfind(' ') + 1)));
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
    fail_as_no_table(*table, names);
  }
  if (const auto column = after(message, "no such column: ")) {
    for (const Entry& entry : entries_) {
      if (entry.relation != nullptr && entry.relation->is_guarded() &&
          contains(rowid_names_, ascii_lower(last_part(*column)))) {
        refuse_rowid(entry);
      }
      if (entry.relation != nullptr ? entry.relation->is_examined : entry.loaded != nullptr) {
        std::ranges::copy_if(entry.column_names(), std::back_inserter(names),
                             [&](const std::string& name) { return !contains(names, name); });
      }
    }
    // Later versions add a hint of their own after a name in double quotes.
    const bool has_hint = column->starts_with('"');
    fail_as_no_column(has_hint ? column->substr(1, column->rfind('"') - 1) : *column, names,
                      statement_);
  }
  if (const auto function = after(message, "no such function: ")) {
    for (Statement row = connection().prepare("PRAGMA function_list"); row.step();) {
      if (!contains(names, row.text(0)) && !row.text(0).starts_with(own_prefix)) {
        names.push_back(row.text(0));
      }
    }
    fail("{} (the dialect is SQLite's){}", message, did_you_mean(*function, names));
  }
  if (message.ends_with("syntax error") || message.starts_with("unrecognized token")) {
    fail("SQL error: {} (the dialect is SQLite's)", message);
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
