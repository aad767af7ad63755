#include "csv/sample.hpp"

#include <assay/values/numbers.hpp>

#include <algorithm>
#include <set>
#include <utility>

namespace assay::csv {
namespace {

// Enough to judge by, however long the rows are.
constexpr size_t enough_bytes = size_t{1} << 20U;
constexpr size_t enough_long_rows = 4;

} // namespace

Sample::Sample(std::string_view bytes, Line begin, Dialect tried, const Options& options)
    : dialect(tried), maker(bytes, tried) {
  read_rows(bytes, begin, options);
  if (!rows.empty()) {
    find_header(options);
    measure(!options.is_headless());
  }
}

void Sample::read_rows(std::string_view bytes, Line begin, const Options& options) {
  rows.reserve(grid::head_rows);
  places.reserve(grid::head_rows);
  Record record;
  bool follows_blank = false;
  for (Line line = begin;
       line.offset < bytes.size() && rows.size() < grid::head_rows &&
       (line.offset - begin.offset < enough_bytes || rows.size() < enough_long_rows);
       line.offset = record.next, ++line.number) {
    maker.tokenizer.read(line.offset, record);
    const bool is_skipped = options.header_row && !rows.empty() && line.number < options.data_row;
    if (record.is_blank() || is_skipped) {
      follows_blank = follows_blank || (!record.is_comment && !is_skipped);
      continue;
    }
    grid::Row& row = rows.emplace_back(maker.row_of(record));
    row.number = line.number;
    row.follows_blank = std::exchange(follows_blank, false);
    const bool has_quoted_cell = std::ranges::any_of(record.cells, &Cell::quoted);
    const std::string_view text = bytes.substr(record.begin, record.end - record.begin);
    places.push_back(
        {record.next, record.fault, record.stray_quote.has_value(), has_quoted_cell, text});
    line.number += has_quoted_cell ? count_lines(text) - 1 : 0;
  }
}

void Sample::find_header(const Options& options) {
  choice = grid::choose_header(rows, grid::RowEnds::written, options);
  // A title whose quote is not closed may have swallowed the header and data.
  for (size_t index = 0; index < choice.rival.value_or(choice.row); ++index) {
    if (places[index].fault == QuoteError::unclosed) {
      choice = {index};
    }
  }
  header = choice.rival.value_or(choice.row);
}

// R writes a name before each row, and none above them. It quotes those names and the header, or
// else they stand before figures between tabs, which cannot be a value split by mistake.
bool Sample::lacks_name_over_row_names() const {
  const auto is_figure = [](std::string_view cell) {
    return cell == "NA" || values::read_numeral(cell, '.');
  };
  const bool is_quoted = places[header].text.starts_with('"');
  std::set<std::string_view> seen;
  for (size_t index = header + 1; index < rows.size(); ++index) {
    const auto& cells = rows[index].cells;
    const bool is_named = is_quoted ? places[index].text.starts_with('"')
                                    : dialect.delimiter == '\t' && !is_figure(cells[0]) &&
                                          std::all_of(cells.begin() + 1, cells.end(), is_figure);
    if (cells.size() != rows[header].cells.size() + 1 || cells.back().empty() || !is_named ||
        !seen.insert(cells[0]).second) {
      return false;
    }
  }
  return !seen.empty();
}

void Sample::measure(bool may_name_rows) {
  const auto data = std::span(rows).subspan(header + 1);
  auto& names = rows[header].cells;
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
  uneven_last_separator = width != names.size();
  names.resize(width);
  has_row_names = may_name_rows && width > 1 && lacks_name_over_row_names();
  if (has_row_names) {
    names.insert(names.begin(), "");
    ++width;
  }
  for (size_t index = header; index < rows.size(); ++index) {
    ragged += index > header && rows[index].cells.size() != width ? 1 : 0;
    faulty += places[index].fault ? 1 : 0;
    stray_quotes += places[index].stray_quote ? 1 : 0;
  }
}

} // namespace assay::csv
