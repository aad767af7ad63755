#include "cli/key_diff_output.hpp"

#include "base/text.hpp"
#include "cli/cell_text.hpp"
#include "cli/scan_output.hpp"
#include "cli/source_operands.hpp"
#include "diff/key_diff.hpp"
#include "tables/receipt.hpp"

namespace assay {
namespace {

void write_text(Terminal& terminal, const KeyDiff& diff, const RowChange& change) {
  const bool is_added = change.kind == RowChange::Kind::added;
  const bool is_changed = change.kind == RowChange::Kind::changed;
  std::vector<std::string> key;
  for (size_t slot = 0; slot < diff.key.size(); ++slot) {
    key.push_back(diff.key[slot] + '=' + change.key.at(slot).dump());
  }
  std::vector<std::string> cells;
  for (const auto& [column, before, after] : change.cells) {
    cells.push_back(
        is_changed
            ? fmt::format("{}: {} -> {}", diff.columns.at(column), before.dump(), after.dump())
            : fmt::format("{}: {}", diff.columns.at(column), (is_added ? after : before).dump()));
  }
  const std::string head = printable((is_changed ? "~ " : is_added ? "+ " : "- ") + join(key, " "));
  terminal.line("{}{}{}",
                terminal.paint(head, is_changed ? Style::yellow
                                     : is_added ? Style::green
                                                : Style::red),
                cells.empty() ? "" : "  ", printable(join(cells, ", ")));
}

void write_summary(Terminal& terminal, const KeyDiff& diff) {
  terminal.line("{} added, {} removed, {} changed, {} unchanged", counted(diff.added, "row"),
                with_commas(diff.removed), with_commas(diff.changed), with_commas(diff.unchanged));
}

void write_csv(Terminal& terminal, const Json::Array& cells) {
  std::string line;
  for (const Json& cell : cells) {
    const std::string spelled = cell.is_string() ? cell.text() : cell.dump();
    if (cell.is_number()) {
      line += spelled;
    } else if (!cell.is_null()) {
      append_csv(line, tables::Value::of(spelled));
    }
    line += &cell == &cells.back() ? '\n' : ',';
  }
  terminal.write(line);
}

void write_csv_header(Terminal& terminal, const KeyDiff& diff) {
  Json::Array names{"change"};
  names.insert(names.end(), diff.key.begin(), diff.key.end());
  names.insert(names.end(), {"column", "old", "new"});
  write_csv(terminal, names);
}

// A line for each changed cell, and one for each row that was added or removed.
void write_csv_change(Terminal& terminal, const KeyDiff& diff, const RowChange& change) {
  const auto write = [&](const Json& column, const Json& before, const Json& after) {
    Json::Array cells{name_of(change.kind)};
    cells.insert(cells.end(), change.key.begin(), change.key.end());
    cells.insert(cells.end(), {column, before, after});
    write_csv(terminal, cells);
  };
  if (change.kind != RowChange::Kind::changed) {
    write({}, {}, {});
    return;
  }
  for (const auto& [column, before, after] : change.cells) {
    write(diff.columns.at(column), before, after);
  }
}

void write_notes(Terminal& terminal, const KeyDiff& diff) {
  const auto note = [&](std::string_view what, const std::vector<std::string>& columns) {
    if (!columns.empty()) {
      terminal.complain(fmt::format("warning: not compared, as {}: {}", what, join(columns, ", ")));
    }
  };
  note("only the new file has them", diff.columns_added);
  note("only the old file has them", diff.columns_lost);
  note("they are masked", diff.masked_columns);
  for (const std::string& line : tables::warning_lines(diff.reading)) {
    terminal.complain("warning: " + line);
  }
}

tables::TableFile side_of(const Invocation& invocation, std::string_view operand) {
  const std::string& typed = invocation[operand].text();
  if (server_operand(invocation, typed)) {
    return {.path = typed, .is_server = true};
  }
  return {invocation.resolve(typed, Access::files), ReadingOptions::from(invocation.values)};
}

} // namespace

Exit write_key_diff(Invocation& invocation) {
  Terminal& terminal = invocation.terminal;
  const std::string& format = invocation.format;
  const KeyDiffRequest request{side_of(invocation, "old"), side_of(invocation, "new"),
                               invocation["key"].text(), invocation["table"].text()};
  bool lacks_header = format == "csv";
  std::vector<RowChange> held; // JSON starts with the counts
  const KeyDiff diff = diff_by_key(
      invocation.host, invocation.control, request, [&](const KeyDiff& so_far, RowChange change) {
        if (std::exchange(lacks_header, false)) {
          write_csv_header(terminal, so_far);
        }
        if (format == "json") {
          held.push_back(std::move(change));
        } else {
          (format == "csv" ? write_csv_change : write_text)(terminal, so_far, change);
        }
      });
  if (lacks_header) {
    write_csv_header(terminal, diff);
  } else if (format == "json") {
    write_json_list(terminal, diff.to_json(), "changes", held.size(),
                    [&](size_t index) { return diff.to_json(held[index]); });
  } else if (format == "text") {
    write_summary(terminal, diff);
  }
  write_notes(terminal, diff);
  return diff.has_changes() ? Exit::findings : Exit::clean;
}

} // namespace assay
