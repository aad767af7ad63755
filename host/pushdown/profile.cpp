#include "pushdown/profile.hpp"

#include "base/text.hpp"
#include "pushdown/figures.hpp"
#include "tables/profile.hpp"
#include "tables/statistics.hpp"
#include "workers/host.hpp"

#include <charconv>

namespace assay::pushdown {
namespace {

using tables::ColumnType;
using tables::Value;

Value value_of(const ColumnFigures& figures, const std::string& text) {
  if (figures.type == ColumnType::boolean) {
    return Value::of(int64_t{text == "true" ? 1 : 0});
  }
  if (!figures.column->is_number() || text.ends_with("NaN") || text.ends_with("Infinity")) {
    return Value::of(text);
  }
  int64_t whole = 0;
  const bool is_whole =
      figures.type == ColumnType::integer &&
      std::from_chars(text.data(), text.data() + text.size(), whole).ec == std::errc();
  return is_whole ? Value::of(whole) : Value::of(position_of(*figures.column, text));
}

Json column_profile(const ColumnFigures& figures, uint64_t rows, bool is_for_client) {
  const tables::ColumnName& outline = *figures.column->outline;
  const auto shown = [&](const Datum& text) {
    return text ? tables::shown_value(value_of(figures, *text), figures.type, is_for_client)
                : Json();
  };
  Json column = tables::column_counts({.name = outline.name,
                                       .type = figures.type,
                                       .masked = figures.column->is_masked(),
                                       .null_count = rows - figures.filled,
                                       .distinct_count = figures.distinct},
                                      rows);
  column.set("min", shown(figures.least));
  column.set("max", shown(figures.greatest));
  column.set("mean", figures.mean ? Json(*figures.mean) : Json());
  Json::Array top;
  for (const auto& [value, count] : figures.frequent) {
    if (top.size() < tables::top_count) {
      top.push_back(Json::object({{"value", shown(value)}, {"count", count}}));
    }
    if (figures.type == ColumnType::boolean) {
      const uint64_t true_rows = value == "true" ? count : figures.filled - count;
      column.set("mean", static_cast<double>(true_rows) / static_cast<double>(figures.filled));
    }
  }
  column.set("top_values", std::move(top));
  if (figures.odd > 0) {
    column.set("odd_count", figures.odd);
  }
  if (figures.quartiles) {
    column.update(
        tables::shape_of(figures.histogram, *figures.quartiles, figures.column->is_moment()));
  }
  column.set("declared_type", outline.declared.value().type);
  if (!figures.approximate.empty()) {
    column.set("approximate", figures.approximate);
  }
  return column;
}

Json profile_of(JobContext& context, const Linked<uint32_t>& job) {
  const Link link(context, job.remote);
  const ServerTable table(link, job.request);
  const TableFigures all = figures_of(link, table, Purpose::profile);
  tables::Receipt receipt{.table = table.name, .rows = all.rows};
  Json::Array columns;
  for (const ColumnFigures& figures : all.columns) {
    columns.push_back(
        column_profile(figures, all.rows, context.policy().audience() == Audience::client));
    if (figures.approximate.empty()) {
      receipt.masked_spans += figures.span_count;
    } else {
      receipt.warnings.push_back(
          {.code = "table.approximate",
           .message = "these figures are approximate: " + join(figures.approximate, ", "),
           .help = "use a query for an exact one",
           .column = figures.column->outline->name});
    }
  }
  return Json::object({{"table", table.name},
                       {"row_count", all.rows},
                       {"columns", std::move(columns)},
                       {"reading", Json::array({receipt.to_json()})}});
}

const LinkedJob<uint32_t, Json> profile_job{"server profile", profile_of};

// No SQL that servers share can list the keys in JSON, so these come from the first rows.
void add_keys(Connection& connection, uint32_t table, Json& profile) {
  constexpr uint64_t sampled_rows = 1000;
  Json::Array& columns = profile.slot("columns").items();
  std::vector<uint32_t> nested;
  for (uint32_t index = 0; index < columns.size(); ++index) {
    if (columns[index]["type"].text() == tables::type_name(ColumnType::json)) {
      nested.push_back(index);
    }
  }
  if (nested.empty()) {
    return;
  }
  tables::TableRequest request = connection.table(table).request;
  request.columns = nested;
  request.row_limit = sampled_rows;
  Host& host = connection.host();
  const tables::LoadedTable sample =
      host.state<tables::TableCache>().load(request, connection.control());
  const Json sampled = tables::profile(host, connection.control(), sample);
  for (size_t slot = 0; const Json& found : sampled["columns"].items()) {
    Json& column = columns[nested.at(slot++)];
    for (const char* key : {"keys", "keys_sampled_rows", "keys_left_out"}) {
      if (found.has(key)) {
        column.set(key, found[key]);
      }
    }
    if (found.has("keys") && sample.truncated && !found.has("keys_sampled_rows")) {
      column.set("keys_sampled_rows", sample.rows);
    }
  }
}

} // namespace

Json profile(Connection& connection, uint32_t table) {
  Json profile = connection.run(profile_job, table);
  add_keys(connection, table, profile);
  return profile;
}

} // namespace assay::pushdown
