#include "common/labels.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace assay::common {
namespace {

using Names = std::span<const std::string>;

void add_label(std::string& list, std::string_view label, Names names, bool may_be_title,
               bool is_bare_line = false) {
  list += fmt::format(R"(,{{"label":{},"may_be_title":{},{}"over":[)", sdk::json_string(label),
                      may_be_title, is_bare_line ? R"("is_bare_line":true,)" : "");
  for (const std::string& name : names) {
    list.append(&name == names.data() ? "" : ",").append(sdk::json_string(name));
  }
  list += "]}";
}

// As in "Contact:,Ann" or "Phone,555 0100": the words name the next cell, not a column.
bool names_next_cell(const LeadingRow& row, size_t column) {
  std::string_view next;
  for (size_t later = column + 1; next.empty() && later < row.cells.size(); ++later) {
    next = row.cells[later];
  }
  return !next.empty() && (row.cells[column].ends_with(':') ? !next.ends_with(':')
                                                            : looks_like_data({.cells = {next}}));
}

void add_row(std::string& list, const LeadingRow& row, Names names, bool stands_apart) {
  const auto is_filled = [](std::string_view cell) { return !cell.empty(); };
  const size_t width = std::min(row.cells.size(), names.size());
  const auto filled = std::ranges::count_if(row.cells, is_filled);
  const bool is_alone = filled == 1;
  // A detail such as "Customer name,Acme", with a blank row between it and the table.
  if (stands_apart && filled == 2 && is_filled(row.cells[0]) && is_filled(row.cells[1])) {
    return;
  }
  for (size_t column = 0; column < width; ++column) {
    const std::string_view cell = row.cells[column];
    if (!looks_like_name(cell) || names_next_cell(row, column)) {
      continue;
    }
    const bool leads = is_alone && column == 0;
    const auto spaces = std::ranges::count(cell, ' ');
    if (leads && (stands_apart || looks_like_note(cell))) {
      continue;
    }
    size_t end = column + 1;
    while (end < names.size() && cell_at(row, end).empty()) {
      ++end;
    }
    add_label(list, cell, names.subspan(column, end - column), is_alone && spaces > 0,
              row.cells.size() == 1);
  }
}

} // namespace

std::string labels_of(std::span<const LeadingRow> above, Names header, Names names,
                      bool header_follows_blank) {
  std::string list;
  // A header's own name runs on over the columns that have none.
  for (size_t column = 0, end = 1; column < header.size(); column = end++) {
    while (end < header.size() && header[end].empty()) {
      ++end;
    }
    if (end > column + 1 && !header[column].empty()) {
      add_label(list, header[column], names.subspan(column + 1, end - column - 1), false);
    }
  }
  bool stands_apart = header_follows_blank;
  for (size_t left = above.size(); left > 0; --left) {
    const LeadingRow& row = above[left - 1];
    add_row(list, row, names, stands_apart);
    stands_apart = stands_apart || row.follows_blank;
  }
  return list.empty() ? list : "[" + list.substr(1) + "]";
}

void report_labels(const sdk::Call& call, uint32_t table, std::string_view labels) {
  if (!labels.empty()) {
    call.json_fact(fmt::format("labels.{}", table), labels);
  }
}

} // namespace assay::common
