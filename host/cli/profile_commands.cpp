#include "base/paths.hpp"
#include "base/text.hpp"
#include "check/batches.hpp"
#include "check/walk.hpp"
#include "cli/reports.hpp"
#include "cli/source_operands.hpp"
#include "cli/start.hpp"
#include "contracts/draft.hpp"
#include "contracts/table_file.hpp"
#include "policy/reading.hpp"
#include "sources/source_tables.hpp"
#include "tables/receipt.hpp"
#include "tools/profiles.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace assay {
namespace {

constexpr size_t widest_value = 20;

std::string figure(const Json& value) {
  if (value.is_number() && !value.is_integer()) {
    const double number = value.real();
    return std::abs(number) >= 1e4 && std::abs(number) < 1e15 ? fmt::format("{:.2f}", number)
                                                              : fmt::format("{:.6g}", number);
  }
  if (!value.is_string()) {
    return value.is_null() ? "" : value.dump();
  }
  const std::string& text = value.text();
  return text.size() <= widest_value ? text
                                     : std::string(cut_to_bytes(text, widest_value - 1)) + "…";
}

// An empty bin is blank, so that a gap differs from a rare value.
std::string sparkline(const Json::Array& counts) {
  constexpr std::array bars{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  uint64_t highest = 1;
  for (const Json& count : counts) {
    highest = std::max(highest, count.count());
  }
  std::string line;
  for (const Json& count : counts) {
    line += bars[(count.count() * (bars.size() - 1) + highest - 1) / highest];
  }
  return line;
}

Grid::Cell shape(const Json& column) {
  if (column["masked"].is_true()) {
    return {"masked", Style::faint};
  }
  if (column.has("histogram")) {
    return {sparkline(column["histogram"]["counts"].items()), Style::green};
  }
  constexpr size_t most_shown = 3;
  std::vector<std::string> values;
  for (const Json& top : column["top_values"].items()) {
    if (values.size() < most_shown && top["count"].count() > 1) {
      values.push_back(
          fmt::format("{} ({})", figure(top["value"]), with_commas(top["count"].count())));
    }
  }
  return {join(values, ", ")};
}

void write_profile(Terminal& terminal, const Json& profile) {
  const Json::Array& columns = profile["columns"].items();
  terminal.line("{}: {}, {}", terminal.paint(printable(profile["table"].text()), Style::bold),
                counted(profile["row_count"].count(), "row"), counted(columns.size(), "column"));
  if (columns.empty()) {
    return;
  }
  const auto right = [](std::string text, Style style = Style::plain) {
    return Grid::Cell{std::move(text), style, true};
  };
  Grid grid;
  std::vector<Grid::Cell> heading{{"column", Style::faint}, {"type", Style::faint}};
  for (const char* title : {"nulls", "distinct", "min", "median", "mean", "max"}) {
    heading.push_back(right(title, Style::faint));
  }
  heading.push_back({"histogram or top values", Style::faint});
  grid.add(std::move(heading));
  const auto add = [&](const Json& column) {
    const uint64_t nulls = column["null_count"].count();
    const auto mark = [&](const char* name) {
      return contains(column["approximate"].strings(), name) ? "~" : "";
    };
    grid.add({{column["name"].text()},
              {column.has("odd_count") ? fmt::format("{}, {} odd", column["type"].text(),
                                                     with_commas(column["odd_count"].count()))
                                       : column["type"].text()},
              right(with_commas(nulls), nulls > 0 ? Style::yellow : Style::plain),
              right(column["distinct"].is_null()
                        ? ""
                        : mark("distinct") + with_commas(column["distinct"].count())),
              right(figure(column["min"])),
              right(mark("quantiles") + figure(column["quantiles"]["p50"])),
              right(figure(column["mean"])),
              right(figure(column["max"])),
              shape(column)});
  };
  for (const Json& column : columns) {
    add(column);
    std::ranges::for_each(column["keys"].items(), add);
  }
  grid.write(terminal);
  for (const Json& column : columns) {
    const std::string name = printable(column["name"].text());
    if (column.has("keys_sampled_rows")) {
      terminal.line("The keys of {} are from the first {}.", name,
                    counted(column["keys_sampled_rows"].count(), "row"));
    }
    if (column.has("keys_left_out")) {
      terminal.line("{} has more keys than are shown.", name);
    }
  }
}

Exit draft_drop(Invocation& invocation) {
  Host& host = invocation.host;
  const std::string& typed = invocation["file"].text();
  if (!invocation["table"].is_null() || !invocation["read"].items().empty()) {
    fail("--table and --read have no effect on the draft for a folder; leave them out");
  }
  const std::string folder = invocation.resolve(typed, Access::tables);
  const Walk walk = walk_folders(host, invocation.control, {folder}, {});
  std::vector<std::string> paths;
  for (const Walk::File& file : walk.files) {
    if (contracts::TableFile::holds_tables(
            host.catalog().format_for_name(host.catalog().packing().without_layer(file.path))) &&
        !file_name(file.path).starts_with("datapackage.")) {
      paths.push_back(file.path);
    }
  }
  const ReadingOptions reading = ReadingOptions::from(invocation.values);
  const contracts::PackageDraft draft =
      contracts::draft_package(host, invocation.control, folder, paths, reading);
  // A sound document need not be a table.
  bool is_whole = walk.coverage.problems.empty() && walk.coverage.truncation_reasons.empty();
  for (const auto& [path, reason] : draft.left_out) {
    invocation.terminal.complain(
        fmt::format("{} is left out: {}", from_here(path), without_subject(reason, path)));
    is_whole =
        is_whole && !inspect_file(host, invocation.control, path, reading.to_json(), false).fails();
  }
  if (draft.package.is_null()) {
    fail("{}: it holds no table to draft a contract from", typed);
  }
  invocation.terminal.write_json(draft.package);
  return is_whole ? Exit::clean : Exit::incomplete;
}

Exit profile(Invocation& invocation) {
  const Json& table = invocation["table"];
  if (invocation.format == "schema" &&
      os::status_of(typed_path(invocation["file"].text())).value_or(os::FileStatus{}).kind ==
          os::FileKind::directory) {
    return draft_drop(invocation);
  }
  const Source source =
      for_table(sources_of(invocation, {invocation["file"].text()}).front(), table.text());
  if (invocation.format == "schema") {
    if (source.is_server) {
      fail("a schema is drafted from a file; save some rows of the table with `assay query`, and "
           "draft from those");
    }
    if (source.is_stack()) {
      fail("a schema is drafted from one table of one file, or from a folder; name one");
    }
    invocation.terminal.write_json(
        contracts::draft_schema(invocation.host, invocation.control, source.path,
                                table.is_null() ? source.table : table.text(), source.reading));
    return Exit::clean;
  }
  const Json::Array profiles = profile_tables(invocation.host, invocation.control, source, table);
  Terminal& terminal = invocation.terminal;
  if (invocation.format == "html") {
    write_report(invocation, profile_report(profiles, invocation["file"].text()));
  } else if (invocation.format == "json") {
    terminal.write_json(profiles.size() == 1 ? profiles[0] : Json::object({{"tables", profiles}}));
  } else if (profiles.empty()) {
    terminal.line("{}: no tables", printable(source.name));
  }
  Exit exit = Exit::clean;
  Json reading = Json::array();
  for (const Json& profile : profiles) {
    if (profile.has("error")) {
      terminal.complain(profile["error"].text());
      exit = Exit::failure;
    } else if (invocation.format == "text") {
      terminal.write(&profile == profiles.data() ? "" : "\n");
      write_profile(terminal, profile);
    }
    for (const Json& receipt : profile["reading"].items()) {
      reading.push(receipt);
    }
  }
  for (const std::string& line : tables::warning_lines(std::move(reading))) {
    terminal.complain("warning: " + line);
  }
  return exit;
}

} // namespace

void add_profile_commands(std::vector<Command>& commands) {
  commands.push_back(
      {.name = "profile",
       .summary = "Show each column's type, nulls, distinct count, range and shape",
       .examples = "  assay profile orders.csv\n  assay profile budget.xlsx --table Budget\n"
                   "  assay profile orders.csv --format schema > orders.schema.json\n"
                   "  assay profile drop/ --format schema > drop.json",
       .operands = {{{.name = "file",
                      .description = "A file, folder or pattern, or - for standard input",
                      .required = true},
                     {Access::tables}}},
       .flags = with_source_flags(
           {{{.name = "table", .description = "One table or sheet, or * for all as one"}}}),
       .run = profile,
       .formats = {"text", "json", "html", "schema"}});
}

} // namespace assay
