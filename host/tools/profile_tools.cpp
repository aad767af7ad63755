// The tools that give statistics of a table's columns.
#include "base/digest.hpp"
#include "base/text.hpp"
#include "check/batches.hpp"
#include "tables/profile.hpp"
#include "tables/receipt.hpp"
#include "tools/audit.hpp"
#include "tools/last_result.hpp"
#include "tools/page.hpp"
#include "tools/profiles.hpp"
#include "tools/source_arguments.hpp"
#include "workers/host.hpp"

#include <algorithm>

namespace assay {
namespace {

// Adds a profile's receipt, and as many of its columns as fit.
Json with_columns(const Call& call, Json result, const Json& profile, const std::string& key,
                  const std::function<Json(const Json&)>& entry) {
  Json reading = profile["reading"];
  tables::fit_receipts(reading, bytes_left(call.host, result) / 3);
  result.set("reading", std::move(reading));
  const Json::Array& columns = profile["columns"].items();
  add_page(call,
           {key, columns.size(), Digest().add(profile.dump_bytes()).hex(),
            [&](size_t index) { return entry(columns[index]); }},
           result);
  return result;
}

// It is kept for its later pages, as it takes long to make and its estimates would differ.
struct ServerProfile {
  Json json;
};

Json named_profile(const Call& call, const std::function<Json(const Json&)>& entry) {
  const Source source = source_of(call);
  const auto make = [&] {
    return ServerProfile{profile_table(call.host, call.control, source, call["table"])};
  };
  const Json profile =
      source.is_server
          ? call.host.state<LastResult<ServerProfile>>()
                .get(call, Json::array({source.path, source.table, call["table"]}).dump(), make)
                ->json
          : make().json;
  return with_columns(
      call, Json::object({{"table", profile["table"]}, {"row_count", profile["row_count"]}}),
      profile, "columns", entry);
}

Json profile_table_tool(const Call& call) {
  return named_profile(call, [](const Json& column) { return column; });
}

Json table_stats(const Call& call) {
  return named_profile(call, [](const Json& column) {
    Json entry = Json::object({{"name", column["name"]}, {"null_count", column["null_count"]}});
    if (column["masked"].is_true()) {
      entry.set("masked", true);
    }
    const bool is_numeric = column["min"].is_number() || !column["mean"].is_null();
    for (const char* figure : {"min", "max", "mean", "odd_count"}) {
      if (is_numeric && column.has(figure)) {
        entry.set(figure, column[figure]);
      }
    }
    return entry;
  });
}

std::string inferred_type(const Json& type_counts) {
  std::vector<std::string> seen;
  for (const auto& [type, count] : type_counts.members()) {
    if (type != "null" && count.count() > 0) {
      seen.push_back(type);
    }
  }
  if (seen == std::vector<std::string>{"integer", "number"}) {
    return "number";
  }
  return seen.empty() ? "null" : seen.size() == 1 ? seen[0] : "mixed";
}

// Null if the policy sets none.
Json cap_of(const Call& call, std::string_view name) {
  const Json& cap = call.host.policy()[fmt::format("limits.profile_{}", name)];
  return cap.count() > 0 ? cap : Json();
}

uint64_t or_unlimited(const Json& cap) { return cap.is_null() ? UINT64_MAX : cap.count(); }

Json row_limit(const Call& call) {
  const Json most = cap_of(call, "max_rows");
  if (call["max_rows"].count() > or_unlimited(most)) {
    refuse("`max_rows` may be at most {}; ask for fewer, or have the owner raise "
           "limits.profile_max_rows",
           most.text());
  }
  const Json wanted = call["max_rows"].is_null() ? cap_of(call, "rows") : call["max_rows"];
  return or_unlimited(wanted) < or_unlimited(most) ? wanted : most;
}

// The columns with the fewest values go first, so that they stay exact and the rest share alike.
void cap_distinct_counts(const Call& call, Json::Array& columns) {
  std::vector<Json*> rising;
  for (Json& column : columns) {
    rising.push_back(&column);
  }
  std::ranges::stable_sort(rising, {},
                           [](const Json* column) { return (*column)["distinct"].count(); });
  const uint64_t each = or_unlimited(cap_of(call, "distinct"));
  uint64_t left = or_unlimited(cap_of(call, "distinct_total"));
  for (size_t waiting = rising.size(); Json * column : rising) {
    const uint64_t distinct = (*column)["distinct"].count();
    const uint64_t shown = std::min({distinct, each, left / waiting--});
    left -= shown;
    column->set("distinct", shown);
    column->set("distinct_is_exact", shown == distinct);
  }
}

Json dataset_column(const Json& column, uint64_t rows) {
  return Json::object({{"name", column["name"]},
                       {"null_count", column["null_count"]},
                       {"non_null_count", rows - column["null_count"].count()},
                       {"type_counts", column["type_counts"]},
                       {"inferred_type", inferred_type(column["type_counts"])},
                       {"distinct_count_lower_bound", column["distinct"]},
                       {"distinct_count_exact", column["distinct_is_exact"]},
                       {"numeric_min", column["numeric_min"]},
                       {"numeric_max", column["numeric_max"]},
                       {"masked", column["masked"]}});
}

Json dataset_summary(const Call& call, const tables::LoadedTable& table, const Json& validation) {
  const Json::Array& ragged = validation["inconsistent_row_numbers"].items();
  return Json::object({{"rows_profiled", table.rows},
                       {"columns", table.columns.size()},
                       {"empty_rows", table.receipt.empty_rows},
                       {"malformed_row_count", ragged.size()},
                       {"malformed_row_numbers", ragged},
                       {"duplicate_header_names", table.receipt.repeated_names},
                       {"truncated", table.truncated},
                       {"row_limit", row_limit(call)},
                       {"distinct_tracking_cap_per_column", cap_of(call, "distinct")},
                       {"distinct_tracking_cap_total", cap_of(call, "distinct_total")}});
}

Json blocked(const Call& call, Json result, Json validation) {
  result.set("profile_status", "blocked_invalid_csv");
  result.set("note", "The file is not sound, so its figures could mislead. diagnose_errors says "
                     "how to mend it.");
  Json& kept = result.set("validation", std::move(validation));
  if (Json* findings = kept.find("findings")) {
    shorten_to_fit(call.host, result, findings->items());
  }
  return result;
}

Json profile_dataset(const Call& call) {
  Json arguments = call.arguments;
  if (!call["has_header"].is_true()) {
    if (call["header_row"].count() > 0) {
      fail("`has_header` is false, but `header_row` names one; leave one of them out");
    }
    arguments.set("header_row", 0);
  }
  const uint64_t most_rows = or_unlimited(row_limit(call));
  tables::TableRequest request{.file = {call["path"].text(), ReadingOptions::from(arguments)},
                               .row_limit = most_rows};
  // First, so that options which would lift a mask are refused before any excerpt is made.
  auto& cache = call.host.state<tables::TableCache>();
  std::vector<tables::TableOutline> outline;
  std::optional<Error> unreadable;
  try {
    outline = cache.outline(request.file, call.control);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::failed) {
      throw;
    }
    unreadable = error;
  }
  const FileResult file = inspect_file(call.host, call.control, request.file.path, arguments);
  Json result = Json::object({{"path", file.path}, {"sha256", file.sha256}});
  if (file.verdict == Verdict::invalid && file.size > 0) {
    return blocked(call, std::move(result), file.validation());
  }
  if (unreadable && file.size > 0) {
    throw Error(*unreadable);
  }
  if (outline.size() > 1) {
    fail("{}: it has {}; use profile_table", file.path, counted(outline.size(), "table"));
  }
  result.set("profile_status", "empty_file");
  result.set("has_header", !(arguments["header_row"] == Json(0)));
  if (outline.empty() || outline[0].columns.empty()) {
    result.update(
        Json::object({{"row_count", 0}, {"columns", Json::array()}, {"truncated", false}}));
    return result;
  }

  if (const Json most = cap_of(call, "columns"); outline[0].columns.size() > or_unlimited(most)) {
    refuse("{}: it has {}, and a profile may have {}; have the owner raise limits.profile_columns",
           file.path, counted(outline[0].columns.size(), "column"), most.text());
  }
  request.version = outline[0].version;
  const tables::LoadedTable table = cache.load(request, call.control);
  result.set("profile_status", table.truncated ? "partial" : "complete");
  result.set("summary", dataset_summary(call, table, file.validation()));
  result.set("privacy_note", "Only aggregates are given: no rows and no sample values.");
  result.set("interpretation_note",
             "Types are inferred from how cells are written, and say nothing of whether they are "
             "right. `reading` names any doubts.");
  Json profile = tables::profile(call.host, call.control, table, true);
  cap_distinct_counts(call, profile.slot("columns").items());
  return with_columns(call, std::move(result), profile, "column_profiles",
                      [&](const Json& column) { return dataset_column(column, table.rows); });
}

} // namespace

void add_profile_tools(std::vector<Tool>& tools) {
  tools.push_back({"profile_dataset",
                   "Counts and numeric ranges of a CSV file's columns, showing no value. Use it "
                   "only if no value may be shown or SQL is not granted.",
                   with_reading_options(
                       {path_argument("path", "A file", Access::files),
                        {{.name = "max_rows", .type = Field::Type::integer, .minimum = 1}},
                        {{.name = "has_header", .type = Field::Type::boolean, .fallback = true}},
                        cursor_argument()}),
                   profile_dataset, Access::files, &audit_envelope});
  const std::vector<Argument> naming{source_argument(),
                                     {{.name = "table", .description = "Unless it has only one"}},
                                     cursor_argument()};
  tools.push_back({"profile_table",
                   "The profiler to choose: each column's type, nulls, distinct count, range, "
                   "mean, quartiles, top values and histogram, for any table.",
                   with_reading_options(naming, OptionListing::names), profile_table_tool,
                   Access::tables});
  tools.push_back(
      {"table_stats",
       "Only the null counts, min, max and mean of profile_table, which is the usual choice.",
       with_reading_options(naming), table_stats, Access::tables});
}

} // namespace assay
