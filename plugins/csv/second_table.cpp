#include "csv/second_table.hpp"

#include "common/other_tables.hpp"
#include "common/utf8.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace assay::csv {
namespace {

using common::OtherTable;

// Files that were joined may have a byte order mark before the first name.
bool is_same_header(const common::LeadingRow& row, const std::vector<std::string>& names) {
  return row.cells.size() > 1 && (row.cells[0] == names[0] || common::bom_size(row.cells[0]) > 0) &&
         std::equal(row.cells.begin() + 1, row.cells.end(), names.begin() + 1, names.end());
}

void report_beside(const sdk::Call& call, const Layout& layout, uint32_t severity) {
  const bool is_read = severity == ASSAY_SEVERITY_WARNING;
  call.report(
      severity,
      {.code = "csv.side-by-side",
       .message = fmt::format("another table {} start in column {}, beyond an empty column{}",
                              is_read ? "may" : "seems to", layout.beside.column + 1,
                              is_read ? "; both were read as one, row by row" : ""),
       .help = is_read ? "if they are two, counts of rows and conditions across them are wrong: "
                         "save each in a file of its own"
                       : "save each table in a file of its own; to read them as one, row by row, "
                         "name the header's line with the header_row option",
       .offset = layout.header_begin});
}

} // namespace

SecondTableWatch::SecondTableWatch(std::string_view bytes, const Layout& layout, size_t begin)
    : bytes_(bytes.substr(0, layout.data_end)), layout_(layout),
      tokenizer_(bytes_, layout.dialect) {
  if (const auto above = previous_line(bytes_, layout.data_begin, begin)) {
    tokenizer_.read(*above, record_);
    follows_blank_ = record_.is_blank();
  }
}

bool SecondTableWatch::starts_table(size_t offset) {
  if (layout_.header_line == 0) {
    return false;
  }
  std::vector<common::LeadingRow> rows;
  for (size_t next = offset; rows.size() < common::rows_to_judge_a_table_by && next < bytes_.size();
       next = record_.next) {
    tokenizer_.read(next, record_);
    if (record_.is_blank()) {
      break;
    }
    common::LeadingRow& row = rows.emplace_back();
    for (const Cell& cell : record_.cells) {
      row.cells.push_back(trimmed(cell.between_quotes(bytes_.data())));
    }
    // The same header again only goes on with the same table.
    if (is_same_header(row, layout_.names)) {
      rows.pop_back();
      break;
    }
  }
  const OtherTable verdict = common::table_after_blank(rows);
  if (verdict == OtherTable::plain && !layout_.header_is_given) {
    return true;
  }
  if (verdict != OtherTable::none && !doubted_) {
    doubted_ = offset;
  }
  return false;
}

void report_second_table(const sdk::Call& call, size_t offset, uint32_t severity) {
  call.report(severity,
              {.code = "csv.second-table",
               .message = "another table, with a header of its own, seems to start here",
               .help = "save each table in a file of its own; to read on from one header to the "
                       "end of the file, name its line with the header_row option",
               .offset = offset});
}

bool check_stands_alone(const sdk::Call& call, const Layout& layout, uint32_t severity) {
  if (layout.beside.verdict == OtherTable::plain) {
    report_beside(call, layout, severity);
  }
  return layout.beside.verdict != OtherTable::plain;
}

void report_table_doubts(const sdk::Call& call, const Layout& layout, size_t doubted) {
  if (layout.header_looks_like_data) {
    call.warning({.code = "csv.header-is-data",
                  .message = "the first row was taken as the header, although it looks like data",
                  .help = "set the header_row option to 0 if the file has no header, or to the "
                          "header's line",
                  .offset = layout.header_begin});
  }
  if (layout.beside.verdict == OtherTable::possible) {
    report_beside(call, layout, ASSAY_SEVERITY_WARNING);
  }
  doubted = std::min(doubted, layout.header_among_data.value_or(SIZE_MAX));
  if (doubted != SIZE_MAX) {
    call.warning({.code = "csv.second-table",
                  .message = "another table may start here; its rows were read as the first one's",
                  .help = "if it is another, save each table in a file of its own",
                  .offset = doubted});
  }
}

} // namespace assay::csv
