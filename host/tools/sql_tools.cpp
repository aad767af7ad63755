#include "tools/sql_tools.hpp"

// The tools that list, describe and query tables.
#include "base/digest.hpp"
#include "base/text.hpp"
#include "sources/sources.hpp"
#include "sql/description.hpp"
#include "sql/query.hpp"
#include "sql/sql_text.hpp"
#include "tables/receipt.hpp"
#include "tools/page.hpp"
#include "tools/source_arguments.hpp"
#include "workers/host.hpp"

#include <algorithm>

namespace assay {
namespace {

int64_t time_limit_ms(const Policy& policy) {
  return std::max<int64_t>(1, static_cast<int64_t>(policy["limits.query_timeout_s"].real() * 1000));
}

constexpr uint64_t sample_rows = 5;
constexpr int64_t longest_statement = 100000;
// Rows are dropped rather than cells cut shorter than this, unless not even one row fits.
constexpr size_t readable_cell_bytes = 1000;
constexpr size_t shortest_cell_bytes = 8;
constexpr size_t cut_entry_bytes = 48;
constexpr size_t note_bytes = 200;

struct Fitted {
  Json rows = Json::array();
  Json cuts = Json::array();
};

// As many rows as fit in `room`, with no cell longer than `cell_bytes`.
Fitted fit_rows(const Json::Array& rows, size_t room, size_t cell_bytes) {
  Fitted fitted;
  for (const Json& row : rows) {
    Json cells = Json::array();
    Json::Array cuts;
    for (const Json& cell : row.items()) {
      const bool is_blob = cell.has("blob");
      const std::string& text = is_blob ? cell["blob"].text() : cell.text();
      const std::string_view kept = is_blob ? std::string_view(text).substr(0, cell_bytes / 2 * 2)
                                            : cut_to_json_size(text, cell_bytes);
      // A number that is cut would be another number.
      if (kept.size() == text.size() || cell.is_number() || text.size() <= 20) {
        cells.push(cell);
        continue;
      }
      cuts.push_back(Json::object({{"row", fitted.rows.items().size()},
                                   {"column", cells.items().size()},
                                   {"bytes", text.size() / (is_blob ? 2 : 1)}}));
      cells.push(is_blob ? Json::object({{"blob", kept}}) : Json(std::string(kept) + "…"));
    }
    const size_t size = cells.dump().size() + 1 + cuts.size() * cut_entry_bytes;
    if (size > room) {
      break;
    }
    room -= size;
    fitted.rows.push(std::move(cells));
    std::ranges::move(cuts, std::back_inserter(fitted.cuts.items()));
  }
  return fitted;
}

// Adds `rows` under `key`, cut to the client's budget, and flags any cut.
void add_rows(const Call& call, const Json::Array& rows, std::string_view key, Json& result) {
  const size_t left = bytes_left(call.host, result);
  const size_t room = left - std::min(left, note_bytes);
  Fitted fitted = fit_rows(rows, room, room);
  for (size_t cell_bytes = room / 2;
       fitted.rows.items().size() < rows.size() &&
       cell_bytes >= (fitted.rows.items().empty() ? shortest_cell_bytes : readable_cell_bytes);
       cell_bytes /= 2) {
    fitted = fit_rows(rows, room, cell_bytes);
  }
  const bool lacks_rows = fitted.rows.items().size() < rows.size() || result["truncated"].is_true();
  const bool has_cuts = !fitted.cuts.items().empty();
  result.set(key, std::move(fitted.rows));
  if (has_cuts) {
    result.set("cut_cells", std::move(fitted.cuts));
  }
  if (lacks_rows || has_cuts) {
    result.set("truncated", true);
    result.set(
        "note",
        fmt::format("{}{}",
                    lacks_rows ? "There are more rows: aggregate, or page with ORDER BY, "
                                 "LIMIT and OFFSET. "
                               : "",
                    has_cuts ? "Read the rest of a cut cell with substr(column, start, n)." : ""));
  }
}

// Runs the statement under the caps, and adds its answer to `result`.
void add_answer(const Call& call, sql::Query query, std::string_view key, Json& result) {
  const Policy& policy = call.host.policy();
  const uint64_t budget = policy["limits.result_bytes"].count();
  query.max_rows = std::min(query.max_rows, policy["limits.max_rows"].count());
  query.max_bytes = 256 * budget;
  query.time_limit_ms = time_limit_ms(policy);
  Json::Array rows;
  const sql::Answer answer =
      sql::run_query(call.host, call.control, query, [&](const sql::Answer& so_far, sql::Row row) {
        Json& cells = rows.emplace_back(Json::array());
        for (const tables::Value& value : row) {
          cells.push(sql::cell_json(value, so_far.types[cells.items().size()]));
        }
      });
  if (!result.has("columns")) {
    result.set("columns", answer.columns);
  }
  result.update(sql::answer_json(call.host, answer));
  tables::fit_receipts(result.slot("reading"), budget / 4);
  add_rows(call, rows, key, result);
  result.set("row_count", result[key].items().size());
}

void add_listing(const Call& call, const std::string& key, const Json& items, Json& result) {
  add_page(call,
           {key, items.items().size(), Digest().add(items.dump()).hex(),
            [&](size_t index) { return items.items()[index]; }},
           result);
}

Json only(const Json& object, std::initializer_list<std::string_view> keys) {
  Json kept = Json::object();
  for (const std::string_view key : keys) {
    if (object.has(key)) {
      kept.set(key, object[key]);
    }
  }
  return kept;
}

// A wide table is described in part, rather than not at all.
void fit_columns(const Call& call, Json& table) {
  const size_t room = call.host.policy()["limits.result_bytes"].count() / 2;
  const size_t all = table["columns"].items().size();
  size_t kept = 0;
  for (size_t size = 0;
       kept < all && (size += table["columns"].items()[kept].dump().size()) <= room;) {
    ++kept;
  }
  if (kept < all) {
    table.slot("columns").items().resize(kept);
    table.set("columns_left_out", all - kept);
    table.set("columns_note", "profile_table pages through all of them");
  }
}

// As many as fit in a part of the budget.
void add_unreadable(const Call& call, const std::vector<FoundFile>& files, Json& result) {
  size_t room = call.host.policy()["limits.result_bytes"].count() / 8;
  for (const FoundFile& file : files) {
    Json entry = Json::object({{"path", file.relative}, {"reason", file.fault}});
    if (entry.dump().size() > room) {
      result.set("unreadable_count", files.size());
      return;
    }
    room -= entry.dump().size();
    result.slot("unreadable").push(std::move(entry));
  }
}

Json list_sources_tool(const Call& call) {
  const SourceList list = list_sources(call.host, call.control);
  Json result = Json::object();
  if (call["cursor"].is_null()) {
    add_unreadable(call, list.unreadable, result);
  }
  Digest names;
  for (const Source& source : list.sources) {
    names.add(source.name);
  }
  const SourceFormats formats(call.host, {});
  const auto entry = [&](size_t index) {
    const Source& source = list.sources[index];
    Json listed = Json::object({{"name", source.name}, {"type", source.type}});
    if (const std::string fault = source.is_server ? "" : formats.fault_of(source.path);
        !fault.empty()) {
      listed.set("error", fault);
    }
    return listed;
  };
  add_page(call, {"sources", list.sources.size(), names.hex(), entry}, result);
  return result;
}

Json list_tables_of(const Call& call, bool with_columns) {
  const Source source = source_of(call);
  const Json described = sql::describe_tables(call.host, call.control, source,
                                              {.row_counts = true, .types = with_columns});
  Json result = Json::object(
      {{"source", source.name},
       {"dialect", sql::name_of(sql::dialect_for(call.host.policy(), {source}), {source})},
       {"reading", Json::array()}});
  Json tables = Json::array();
  for (const Json& table : described.items()) {
    if (table.has("error") && described.items().size() == 1 && !source.is_database) {
      fail("{}", table["error"].text());
    }
    Json& listed = tables.push(only(table, {"name", "kind", "row_count", "error"}));
    for (const Json& column : with_columns ? table["columns"].items() : Json::Array{}) {
      listed.slot("columns").push(only(column, {"name", "type", "masked", "kind", "reason"}));
    }
    if (with_columns && !table["foreign_keys"].items().empty()) {
      listed.set("foreign_keys", table["foreign_keys"]);
    }
    fit_columns(call, listed);
    if (table.has("reading")) {
      result.slot("reading").push(table["reading"]);
    }
  }
  tables::fit_receipts(result.slot("reading"),
                       call.host.policy()["limits.result_bytes"].count() / 4);
  add_listing(call, "tables", tables, result);
  return result;
}

Json one_table(const Call& call, const Source& source, bool in_full) {
  const Json described =
      sql::describe_tables(call.host, call.control, source, {call["table"], in_full, in_full});
  if (described.items().size() != 1) {
    std::vector<std::string> names;
    for (const Json& table : described.items()) {
      names.push_back(table["name"].text());
    }
    fail("name a `table`; the tables are: {}", join(names, ", "));
  }
  const Json& table = described.items().front();
  if (table.has("error")) {
    fail("`{}` cannot be read: {}", table["name"].text(), table["error"].text());
  }
  return table;
}

sql::Query first_rows(const Source& source, const Json& table, uint64_t count) {
  return {.sql = fmt::format("SELECT * FROM main.{} LIMIT {}",
                             sql::quote_identifier(table["name"].text()), count),
          .sources = {source},
          .dialect = source.is_server ? "duckdb" : ""};
}

Json preview_table(const Call& call) {
  const Source source = source_of(call);
  const Json table = one_table(call, source, false);
  Json result = Json::object({{"source", source.name}, {"table", table["name"]}});
  add_answer(call, first_rows(source, table, call["limit"].count()), "rows", result);
  return result;
}

Json describe_table(const Call& call) {
  const Source source = source_of(call);
  const Json table = one_table(call, source, true);
  Json result = Json::object({{"table", table["name"]}});
  result.update(only(table, {"kind", "columns", "foreign_keys"}));
  fit_columns(call, result);
  try {
    add_answer(call, first_rows(source, table, sample_rows), "sample_rows", result);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::refused) {
      throw;
    }
    result.set("sample_rows", Json::array());
    result.set("note", error.what());
  }
  // A view, or JSON in the rows, may mask what the schema alone does not show.
  for (Json& column : result.slot("columns").items()) {
    if (contains(result["masked_columns"].strings(), column["name"].text())) {
      column.set("masked", true);
    }
  }
  result.set("row_count", table["row_count"]);
  return result;
}

Json run_query(const Call& call) {
  Json result = Json::object();
  add_answer(call, query_of(call), "rows", result);
  return result;
}

Argument table_argument(bool required) { return {{.name = "table", .required = required}}; }

} // namespace

sql::Query query_of(const Call& call) {
  sql::Query query{
      .sql = call["sql"].text(), .sources = sources_of(call), .dialect = call["dialect"].text()};
  if (!call["max_rows"].is_null()) {
    query.max_rows = call["max_rows"].count();
  }
  query.time_limit_ms = time_limit_ms(call.host.policy());
  return query;
}

void add_sql_tools(std::vector<Tool>& tools) {
  const auto add = [&](std::string name, std::string description, std::vector<Argument> arguments,
                       Json (*run)(const Call&)) {
    tools.push_back(
        {std::move(name), std::move(description), std::move(arguments), run, Access::tables});
  };
  add("list_sources",
      "Lists the files, databases and servers that SQL can read, and why other files cannot be. "
      "Use it if you have no source's name or path.",
      {cursor_argument()}, list_sources_tool);
  add("describe_source",
      "Lists a source's tables with their row counts, columns, types, masks and foreign keys. Use "
      "it before run_query.",
      with_reading_options({source_argument(), cursor_argument()}, OptionListing::descriptions),
      [](const Call& call) { return list_tables_of(call, true); });
  add("list_tables", "describe_source without the columns, for a source with many tables.",
      with_reading_options({source_argument(), cursor_argument()}),
      [](const Call& call) { return list_tables_of(call, false); });
  add("describe_table", "describe_source for one table, plus its primary key and five sample rows.",
      with_reading_options({table_argument(true), source_argument()}), describe_table);
  add("preview_table", "A table's first rows, without writing SQL for run_query.",
      with_reading_options({source_argument(),
                            table_argument(false),
                            {{.name = "limit",
                              .type = Field::Type::integer,
                              .fallback = 10,
                              .minimum = 1,
                              .maximum = 50}}},
                           OptionListing::names),
      preview_table);
  add("run_query",
      "Runs one read-only statement: in DuckDB's SQL on files or several sources, in its own on a "
      "database or server alone. Rows "
      "are capped, so aggregate. Masked columns can be counted, grouped and joined, but not "
      "searched or sorted. Report the warnings in `reading`.",
      with_reading_options({{{.name = "sql", .required = true, .maximum = longest_statement}},
                            source_argument(),
                            sources_argument(),
                            {{.name = "max_rows", .type = Field::Type::integer, .minimum = 1}},
                            {sql::dialect_field()}},
                           OptionListing::names),
      run_query);
}

} // namespace assay
