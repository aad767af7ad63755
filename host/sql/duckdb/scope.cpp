#include "sql/duckdb/scope.hpp"

#include "base/text.hpp"
#include "sql/duckdb/connection.hpp"
#include "sql/duckdb/group_keys.hpp"
#include "sql/duckdb/scan.hpp"
#include "sql/sql_text.hpp"

#include <algorithm>

namespace assay::sql::duckdb {
namespace {

Scope* current_scope = nullptr;

std::string definition(const ScopeTable& table, size_t number) {
  // An untyped NULL can be summed, compared and joined, as an empty column of any type could.
  std::vector<std::string> empty;
  for (const ScopeColumn& column : table.columns) {
    if (column.is_empty()) {
      empty.push_back("NULL AS " + quote_identifier(column.name));
    }
  }
  return fmt::format("SELECT * {} FROM {}({})",
                     empty.empty() ? "" : "REPLACE (" + join(empty, ", ") + ")", scan_function,
                     number);
}

std::set<std::string> qualifiers_in(const SqlText& text) {
  std::set<std::string> names;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at + 1].is(".")) {
      names.insert(text[at].key + '.' + text[at + 2].key);
    }
  }
  return names;
}

} // namespace

Scope::Scope(const QueryRequest& request, const SqlText& text, NumberTypes numbers) : text_(text) {
  for (const GivenSource& source : request.sources) {
    for (const GivenTable& given : source.tables) {
      for (const std::string& name : names_of(source.source, given)) {
        by_name_.emplace(name, tables_.size());
      }
      ScopeTable& table = tables_.emplace_back(ScopeTable{source, given});
      if (given.data) {
        table.data.emplace(*given.data);
        add_columns(table, numbers);
      }
    }
  }
  current_scope = this;
}

Scope::~Scope() { current_scope = nullptr; }
Scope& Scope::current() { return *current_scope; }

void Scope::add_columns(ScopeTable& table, NumberTypes numbers) const {
  bool has_rowid = false;
  for (uint32_t index = 0; const auto& named : table.given.columns) {
    const tables::Column* data = table.data->column(index++);
    table.columns.push_back({named.name,
                             data != nullptr ? sql_type(data->info(), numbers)
                                             : SqlType{DUCKDB_TYPE_BLOB, 0, 0, unloaded_alias},
                             data, named.masked || (data != nullptr && data->is_masked())});
    has_rowid = has_rowid || ascii_lower(named.name) == "rowid";
  }
  if (!has_rowid && text_.count("rowid") > 0 && !table.source.source.is_database) {
    table.columns.push_back({"rowid", {DUCKDB_TYPE_BIGINT}});
  }
}

bool Scope::try_enums() {
  bool has_any = false;
  for (ScopeTable& table : tables_) {
    for (ScopeColumn& column : table.columns) {
      if (SqlType& type = column.type; type.id == DUCKDB_TYPE_VARCHAR && type.alias == nullptr) {
        type.values = enum_values(*column.data, text_);
        type.id = type.values.empty() ? type.id : DUCKDB_TYPE_ENUM;
        has_any = has_any || !type.values.empty();
      }
    }
  }
  return has_any;
}

void Scope::create_views(const Connection& connection) {
  const std::set<std::string> qualified = qualifiers_in(text_);
  std::string sql;
  for (const auto& [name, number] : by_name_) {
    const ScopeTable& table = tables_[number];
    if (!table.data) {
      continue;
    }
    const bool is_own = name == ascii_lower(table.given.name);
    const std::string view = quote_identifier(is_own ? table.given.name : name);
    const bool is_unique = by_name_.count(name) == 1;
    if (is_unique && (is_own || text_.mentions(name))) {
      sql += fmt::format("CREATE VIEW {} AS {};", view, definition(table, number));
    }
    if (const std::string source = ascii_lower(table.source.source.name);
        source != "main" && ((is_own && !is_unique) || qualified.contains(source + '.' + name))) {
      sql += fmt::format("CREATE SCHEMA IF NOT EXISTS {0}; CREATE VIEW {0}.{1} AS {2};",
                         quote_identifier(source), view, definition(table, number));
    }
  }
  if (!sql.empty()) {
    connection.run(sql);
  }
  for (ScopeTable& table : tables_) {
    table.is_bound = false;
  }
}

std::vector<const ScopeColumn*> Scope::columns() const {
  std::vector<const ScopeColumn*> columns;
  for (const ScopeTable& table : tables_) {
    for (size_t index = 0; table.is_bound && index < table.columns.size(); ++index) {
      columns.push_back(&table.columns[index]);
    }
  }
  return columns;
}

std::vector<const ScopeTable*> Scope::tables_named(std::string_view name) const {
  const std::string key = ascii_lower(name);
  const size_t dot = by_name_.contains(key) ? std::string::npos : key.rfind('.');
  const std::string bare = key.substr(dot + 1);
  std::vector<const ScopeTable*> found;
  for (auto [entry, end] = by_name_.equal_range(bare); entry != end; ++entry) {
    const ScopeTable& table = tables_[entry->second];
    if (dot == std::string::npos || key.starts_with("main.") ||
        key.substr(0, dot) == ascii_lower(table.source.source.name)) {
      found.push_back(&table);
    }
  }
  return found;
}

} // namespace assay::sql::duckdb
