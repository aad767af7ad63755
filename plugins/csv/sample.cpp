#include "csv/sample.hpp"

#include <algorithm>
#include <utility>

namespace assay::csv {
namespace {

// Enough to judge by, however long the rows are.
constexpr size_t enough_bytes = size_t{1} << 20U;
constexpr size_t enough_long_rows = 4;

} // namespace

Sample::Sample(std::string_view bytes, size_t begin, Dialect tried, const Options& options)
    : dialect(tried) {
  read_rows(bytes, begin);
  if (!rows.empty()) {
    find_header(options);
    measure();
  }
}

void Sample::read_rows(std::string_view bytes, size_t begin) {
  rows.reserve(common::header_sample_rows);
  places.reserve(common::header_sample_rows);
  const Tokenizer tokenizer(bytes, dialect);
  Record record;
  std::string scratch;
  bool follows_blank = false;
  for (size_t offset = begin; offset < bytes.size() && rows.size() < common::header_sample_rows &&
                              (offset - begin < enough_bytes || rows.size() < enough_long_rows);
       offset = record.next) {
    tokenizer.read(offset, record);
    if (record.is_blank()) {
      follows_blank = true;
      continue;
    }
    common::LeadingRow& row = rows.emplace_back();
    row.follows_blank = std::exchange(follows_blank, false);
    row.cells.reserve(record.cells.size());
    bool has_quoted_cell = false;
    for (const Cell& cell : record.cells) {
      std::string_view text(bytes.data() + cell.begin, cell.end - cell.begin);
      if (cell.quoted) {
        has_quoted_cell = true;
        text = tokenizer.text(cell, scratch);
        has_escapes = has_escapes || text.data() == scratch.data();
        text = trimmed(text.data() == scratch.data() ? unescaped.keep(text) : text);
      }
      row.cells.push_back(text);
    }
    places.push_back({record.begin, record.next, record.fault, record.stray_quote.has_value(),
                      has_quoted_cell, bytes.substr(record.begin, record.end - record.begin)});
  }
}

void Sample::find_header(const Options& options) {
  if (options.header_line == 0) {
    while (header + 1 < rows.size() && rows[header].cells[0].starts_with("# ")) {
      ++header;
    }
  } else if (!options.header_line) {
    const common::HeaderChoice choice = common::choose_header(rows, common::RowEnds::written);
    header = choice.rival.value_or(choice.row);
    doubted_title = choice.rival ? std::optional(choice.row) : std::nullopt;
  }
  // A title whose quote is not closed may have swallowed the header and data.
  for (size_t index = 0; index < header; ++index) {
    if (places[index].fault == QuoteFault::unclosed) {
      header = index;
      doubted_title.reset();
    }
  }
}

void Sample::measure() {
  const auto data = std::span(rows).subspan(header + 1);
  const auto& names = rows[header].cells;
  width = names.size();
  const auto all_have = [&](size_t cells, bool last_is_empty) {
    return data.size() > 1 && std::all_of(data.begin(), data.end(), [&](const auto& row) {
             return row.cells.size() == cells && (!last_is_empty || row.cells.back().empty());
           });
  };
  // Some writers end every data row with a separator but not the header, or the other way round.
  if (width > 1 && all_have(width + 1, true)) {
    ++width;
  } else if (width > 2 && names.back().empty() && all_have(width - 1, false)) {
    --width;
  }
  for (size_t index = header; index < rows.size(); ++index) {
    ragged += index > header && rows[index].cells.size() != width ? 1 : 0;
    faulty += places[index].fault ? 1 : 0;
    stray_quotes += places[index].stray_quote ? 1 : 0;
  }
}

} // namespace assay::csv
