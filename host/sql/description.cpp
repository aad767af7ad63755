#include "sql/description.hpp"

#include "base/text.hpp"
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

Json describe_table(tables::TableCache& cache, Control& control, tables::TableRequest request,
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
  table.set("foreign_keys", described(outline.foreign_keys));
  if (!wanted.row_counts || !outline.is_countable) {
    return table;
  }
  const bool is_declared = !table["columns"].items().empty();
  request.strict = true;
  if (!wanted.types || is_declared) {
    request.columns.emplace();
  }
  try {
    const tables::LoadedTable loaded = cache.load(request, control);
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
  auto& cache = host.state<tables::TableCache>();
  std::vector<SourceTable> chosen = tables_of(host, control, source);
  if (!wanted.table.is_null()) {
    chosen = {chosen[find_table(source, chosen, wanted.table.text())]};
  }
  Json tables = Json::array();
  for (const SourceTable& table : chosen) {
    tables.push(describe_table(cache, control, table.request, table.outline, wanted));
  }
  return tables;
}

} // namespace assay::sql
