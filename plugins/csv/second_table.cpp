#include "csv/second_table.hpp"

#include "common/header_row.hpp"

#include <algorithm>

namespace assay::csv {

SecondTableWatch::SecondTableWatch(std::string_view bytes, const Layout& layout, size_t begin)
    : bytes_(bytes.substr(0, layout.data_end)), layout_(layout),
      tokenizer_(bytes_, layout.dialect) {
  if (const auto above = previous_line(bytes_, layout.data_begin, begin)) {
    tokenizer_.read(*above, record_);
    follows_blank_ = record_.is_blank();
  }
}

bool SecondTableWatch::starts_table(size_t offset) {
  constexpr size_t rows_to_judge_by = 4;
  if (layout_.header_is_given) {
    return false;
  }
  std::vector<common::LeadingRow> rows;
  for (; rows.size() < rows_to_judge_by && offset < bytes_.size(); offset = record_.next) {
    tokenizer_.read(offset, record_);
    if (record_.is_blank()) {
      break;
    }
    common::LeadingRow& row = rows.emplace_back();
    for (const Cell& cell : record_.cells) {
      row.cells.push_back(trimmed(cell.between_quotes(bytes_.data())));
    }
    // The same header again only goes on with the same table.
    if (row.cells.size() > 1 && std::equal(row.cells.begin() + 1, row.cells.end(),
                                           layout_.names.begin() + 1, layout_.names.end())) {
      return false;
    }
  }
  return common::starts_another_table(rows);
}

void report_second_table(const sdk::Call& call, size_t offset, uint32_t severity) {
  call.report(severity,
              {.code = "csv.second-table",
               .message = "another table, with a header of its own, seems to start here",
               .help = "save each table in a file of its own; to read on from one header to the "
                       "end of the file, name its line with the header_row option",
               .offset = offset});
}

} // namespace assay::csv
