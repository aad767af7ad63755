#include "contracts/query_sources.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"
#include "contracts/references.hpp"
#include "contracts/table_file.hpp"
#include "sources/server_sources.hpp"
#include "sources/source_paths.hpp"
#include "sql/sql_text.hpp"
#include "workers/host.hpp"

#include <algorithm>

namespace assay::contracts {
namespace {

struct JoinSearch {
  Binding binding;
  std::vector<std::string> names;
};

// A name that is no file's may be the query's own, or a column.
std::map<std::string, Resource> find_joined(JobContext& context, const JoinSearch& search) {
  const Binding& binding = search.binding;
  const auto own = TableFile::open(context, binding.path, binding.reading);
  std::map<std::string, Resource> joined;
  for (const std::string& name : search.names) {
    const auto pattern = binding.schema.resources.find(name);
    const bool is_bound = pattern != binding.schema.resources.end();
    if (!is_bound && find_name(own->tables(), name)) {
      continue;
    }
    if (Resource resource = find_resource(context, binding, name); !resource.paths.empty()) {
      joined.emplace(name, std::move(resource));
    } else if (is_bound) {
      fail("the query joins `{}`, and no file matches `{}`", name, pattern->second);
    }
  }
  return joined;
}

const Job joined_job{"joined files", find_joined};

std::vector<std::string> other_tables(const sql::SqlText& text, const Binding& binding,
                                      const Source& own) {
  std::vector<std::string> names;
  const auto add = [&](const std::string& name) {
    if (text.mentions(name) && ascii_lower(name) != ascii_lower(own.name) &&
        !find_name(names, name)) {
      names.push_back(name);
    }
  };
  for (const auto& [name, pattern] : binding.schema.resources) {
    add(name);
  }
  for (const KnownTable& table : binding.known_tables) {
    std::ranges::for_each(table.names, add);
  }
  for (size_t index = 1; index < text.size(); ++index) {
    if ((text[index - 1].is("from") || text[index - 1].is("join")) && text[index].is_identifier()) {
      add(text[index].value);
    }
  }
  return names;
}

Source source_of(const Host& host, const Resource& files, bool is_callers) {
  Source source = source_of_file(host, files.paths.front(), ReadingOptions::from(files.reading));
  source.table = files.table;
  for (const std::string& path : files.paths) {
    // A caller's contract may query no more than the caller could.
    if (is_callers) {
      host.gate().resolve(path, Access::tables);
    }
    if (files.paths.size() > 1) {
      source.members.push_back({path, std::string(file_name(path))});
    }
  }
  return source;
}

std::string with_own_table(std::string sql, const std::string& table) {
  const std::string name = sql::quote_identifier(table);
  for (size_t found = 0; (found = sql.find(QueryCheck::own_table, found)) != std::string::npos;
       found += name.size()) {
    sql.replace(found, QueryCheck::own_table.size(), name);
  }
  return sql;
}

// The query knows the connection's tables by their own names.
sql::Query server_query_for(Host& host, Control& control, QueryCheck check,
                            const QueryTarget& target) {
  const Source server = server_source(host, target.binding.path).value();
  std::string table = target.table;
  if (check.sql.find(QueryCheck::own_table) != std::string::npos) {
    const tables::TableOutline outline = table_of_server(host, control, server, table).outline;
    table = outline.name;
    for (const tables::ColumnName& column : outline.columns) {
      const auto kind = column.stored_type.value_or(sdk::DataType{}).kind;
      if (check.kind == QueryCheck::Kind::freshness && column.name == check.field &&
          (kind == sdk::DataType::Kind::date || kind == sdk::DataType::Kind::timestamp)) {
        check.ask_server_for_freshness();
      }
    }
  }
  return {.sql = with_own_table(check.sql, table),
          .sources = {server},
          .dialect = check.dialect,
          .is_policy_rule = target.binding.schema.author != schema::Author::caller};
}

} // namespace

sql::Query query_for(Host& host, Control& control, const QueryCheck& check,
                     const QueryTarget& target) {
  const Binding& binding = target.binding;
  if (binding.is_server) {
    return server_query_for(host, control, check, target);
  }
  const bool is_callers = binding.schema.author == schema::Author::caller;
  const bool is_whole = check.kind != QueryCheck::Kind::rows && binding.parts.size() > 1;
  Source own = source_of(host,
                         {.paths = is_whole ? binding.parts : std::vector{binding.path},
                          .table = is_whole && !target.is_only_table ? target.table : "",
                          .reading = binding.reading},
                         is_callers);
  const sql::SqlText written(check.sql);
  const auto alias = std::ranges::find_if(
      target.names, [&](const std::string& name) { return written.mentions(name); });
  const bool has_own_name =
      !is_whole && !target.table.empty() && (own.is_database || !target.is_only_table);
  own.name = has_own_name || alias == target.names.end() ? "data" : *alias;

  sql::Query query{.sql = with_own_table(check.sql, has_own_name ? target.table : own.name),
                   .sources = {own},
                   .dialect = check.dialect,
                   .is_policy_rule = !is_callers};
  if (const auto names = other_tables(written, binding, own); !names.empty()) {
    for (const auto& [other, files] : host.workers().run(joined_job, {binding, names}, control)) {
      query.sources.emplace_back(source_of(host, files, is_callers)).name = other;
    }
  }
  return query;
}

} // namespace assay::contracts
