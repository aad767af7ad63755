#include "sql/description.hpp"

#include "base/text.hpp"
#include "servers/server.hpp"
#include "sources/source_tables.hpp"
#include "workers/host.hpp"

#include <array>

namespace assay::sql {
namespace {

Json described(const std::string& name, std::string_view type, bool masked, const ColumnMask& mask,
               const tables::Declaration& declared) {
  Json column = Json::object({{"name", name},
                              {"type", type},
                              {"masked", masked},
                              {"not_null", declared.not_null},
                              {"default", declared.fallback ? Json(*declared.fallback) : Json()},
                              {"primary_key", declared.is_primary_key}});
  // A server is not asked for it.
  if (!declared.name.empty()) {
    column.erase("default");
  }
  if (masked && mask.kind) {
    column.set("kind", detect::name_of(*mask.kind));
  }
  if (masked && !mask.reason.empty()) {
    column.set("reason", mask.reason);
  }
  return column;
}

Json described(const std::vector<tables::ForeignKey>& keys) {
  Json all = Json::array();
  for (const tables::ForeignKey& key : keys) {
    all.push(Json::object({{"id", key.id},
                           {"from", key.from},
                           {"table", key.table},
                           {"to", key.to ? Json(*key.to) : Json()}}));
  }
  return all;
}

// To count a large table could take a server minutes, so that is left to a query.
Json count_on_server(Host& host, Control& control, const tables::TableFile& file) {
  constexpr int64_t most_counted = 100000;
  servers::Server server(host, control, file.path);
  int64_t count = 0;
  server.run(fmt::format("SELECT count(*) FROM (SELECT 1 AS one FROM {} LIMIT {}) first_rows",
                         server.dialect().table(file.only_table), most_counted + 1),
             [&](std::span<const tables::Value> row) { count = row.front().integer; });
  return count > most_counted ? Json() : Json(count);
}

Json describe_table(Host& host, Control& control, tables::TableRequest request,
                    const tables::TableOutline& outline, const Wanted& wanted) {
  constexpr std::array kinds{"table", "view", "virtual"};
  Json table = Json::object({{"name", outline.name},
                             {"kind", kinds.at(static_cast<size_t>(outline.kind))},
                             {"row_count", nullptr},
                             {"columns", Json::array()}});
  if (!outline.error.empty()) {
    table.set("error", outline.error);
    return table;
  }
  for (const tables::ColumnName& column : outline.columns) {
    if (const auto& declared = column.declared) {
      table.slot("columns").push(
          described(column.name, declared->type, column.masked, column.mask, *declared));
    }
  }
  if (!request.file.is_server) {
    table.set("foreign_keys", described(outline.foreign_keys));
  }
  if (!wanted.row_counts || !outline.is_countable) {
    return table;
  }
  const bool is_declared = !table["columns"].items().empty();
  request.strict = request.allows_plain = true;
  if (!wanted.types || is_declared) {
    request.columns.emplace();
  }
  try {
    if (request.file.is_server) {
      control.note_read(request.file.path, outline.name);
      table.set("row_count", count_on_server(host, control, request.file));
      return table;
    }
    const tables::LoadedTable loaded = host.state<tables::TableCache>().load(request, control);
    table.set("row_count", loaded.rows);
    for (const tables::ColumnInfo& column : loaded.columns) {
      table.slot("columns").push(
          described(column.name, type_name(column.type), column.masked, column.mask, {}));
    }
    if (!is_declared) {
      table.set("reading", loaded.receipt.to_json());
    }
  } catch (const Error& error) {
    control.check();
    table.set("error", error.what());
  }
  return table;
}

} // namespace

Json describe_tables(Host& host, Control& control, const Source& source, const Wanted& wanted) {
  std::vector<SourceTable> chosen = tables_of(host, control, source, [&](const SourceTable&) {
    return wanted.types || !wanted.row_counts;
  });
  if (!wanted.table.is_null()) {
    chosen = {chosen[find_table(source, chosen, wanted.table.text())]};
  }
  Json tables = Json::array();
  for (const SourceTable& table : chosen) {
    tables.push(describe_table(host, control, table.request, table.outline, wanted));
  }
  return tables;
}

} // namespace assay::sql
