#include "csv/layout.hpp"

#include "common/utf8.hpp"
#include "csv/dialect.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace assay::csv {
namespace {

// The start of the line with this number, or the end of the file.
Line line_numbered(std::string_view bytes, Line line, uint64_t number) {
  for (; line.number < number && line.offset < bytes.size(); ++line.number) {
    line.offset = next_line(bytes, line.offset);
  }
  return line;
}

// Excel's "sep=;" line. Saved again, it may have quotes around it or separators after it.
std::optional<char> declared_delimiter(std::string_view text) {
  const bool quoted = text.starts_with('"');
  text.remove_prefix(quoted ? 1 : 0);
  if (text.size() < 5 || !(text.starts_with("sep=") || text.starts_with("SEP="))) {
    return std::nullopt;
  }
  const char mark = text[4];
  const size_t end = text.find_first_not_of(std::string{mark, '"', ' '}, 5);
  const bool usable = mark != '"' && !is_line_end(mark) && static_cast<unsigned char>(mark) < 0x80;
  return usable && (end == std::string_view::npos || is_line_end(text[end])) ? std::optional(mark)
                                                                             : std::nullopt;
}

// The last rows, back to one that is surely no note. A quote out of place shows that a line is only
// the end of a record.
std::vector<grid::Row> read_tail(std::string_view bytes, const Layout& layout, RowMaker& maker) {
  std::vector<grid::Row> rows;
  Record record;
  size_t end = layout.data_end;
  for (size_t lines = 0; lines < grid::tail_rows; ++lines) {
    const auto begin = previous_line(bytes, layout.data_begin, end);
    if (!begin) {
      break;
    }
    end = *begin;
    maker.tokenizer.read(end, record);
    if (record.fault || record.stray_quote) {
      break;
    }
    grid::Row row = maker.row_of(record);
    // A row that may be cut off must not pass for a bare line of text.
    row.cells.resize(std::max<size_t>(row.cells.size(), record.has_line_end() ? 0 : 2));
    if (!keep_to_range(layout.options, row)) {
      if (!rows.empty() && !record.is_comment) {
        rows.back().follows_blank = true;
      }
      continue;
    }
    const auto& cells = rows.emplace_back(std::move(row)).cells;
    if (cells.size() >= std::max<size_t>(layout.fields, 3) &&
        std::ranges::none_of(cells, &std::string_view::empty)) {
      break;
    }
  }
  std::ranges::reverse(rows);
  return rows;
}

bool hardly_uses_quotes(const Sample& sample) {
  const auto quoted = std::ranges::count_if(sample.places, [&](const Sample::Place& place) {
    return place.has_quoted_cell && !holds_rows(place.text, sample.width, sample.dialect.delimiter);
  });
  return !sample.places[sample.header].has_quoted_cell && quoted * 10 < std::ssize(sample.places);
}

bool has_cell_of_several_lines(const Sample& sample) {
  return std::ranges::any_of(sample.places, [&](const Sample::Place& place) {
    return place.text.find_first_of("\r\n") != std::string_view::npos &&
           !holds_rows(place.text, sample.width, sample.dialect.delimiter);
  });
}

bool spaces_its_separators(std::string_view bytes, const Layout& layout) {
  Record header;
  Tokenizer(bytes, layout.dialect).read(layout.header_begin, header);
  return header.width > 1 &&
         std::all_of(header.cells.begin() + 1, header.cells.end(),
                     [&](const Cell& cell) { return bytes[cell.begin - 1] == ' '; });
}

// Leaves the sample only the range's columns, and the rows that have a value in them.
void clip_sample(const Options& options, Sample& sample) {
  if (options.first_column > sample.width) {
    throw std::invalid_argument(fmt::format("the range starts past the header's last column, {}",
                                            grid::column_letters(sample.width)));
  }
  const uint64_t header_place = sample.rows[sample.header].place;
  size_t kept = 0;
  for (size_t index = 0; index < sample.rows.size(); ++index) {
    const bool is_given = options.header_row && sample.rows[index].place == header_place;
    if (keep_to_range(options, sample.rows[index]) || is_given) {
      std::swap(sample.rows[kept], sample.rows[index]);
      sample.places[kept++] = sample.places[index];
    }
  }
  sample.rows.resize(kept);
  sample.places.resize(kept);
  sample.choice = grid::choose_header(sample.rows, grid::RowEnds::written, options);
  sample.header = sample.choice.rival.value_or(sample.choice.row);
}

void find_data(std::string_view bytes, const Sample& sample, Layout& layout) {
  const Options& options = layout.options;
  const grid::Row& header = sample.rows[sample.header];
  layout.header_begin = header.place;
  Line first{header.place, header.number};
  if (!options.is_headless()) {
    layout.header_has_fault = sample.places[sample.header].fault.has_value();
    layout.rival_header_fits = sample.rows[sample.choice.row].cells.size() == header.cells.size();
    const Line named = line_numbered(bytes, first, options.data_row);
    const size_t next = sample.places[sample.header].next;
    first = named.offset > next ? named : Line{next, header.number + 1};
  }
  layout.data_begin = first.offset;
  layout.records_above = first.number - 1;
}

void find_table(std::string_view bytes, const Sample& sample, Layout::Use use, Layout& layout) {
  RowMaker maker(bytes, layout.dialect);
  const std::vector<grid::Row> tail = read_tail(bytes, layout, maker);
  const grid::Sample shown{sample.rows, tail, grid::RowEnds::written};
  layout.table = grid::Layout(shown, sample.choice, layout.options);
  if (use == Layout::Use::read) {
    layout.table.judge_rows(shown);
  }
  for (size_t column = 0; layout.options.is_headless() && column < layout.width(); ++column) {
    layout.table.names[column] = fmt::format("column_{}", column + 1);
  }
  layout.data_end = std::min<uint64_t>(layout.data_end, layout.table.footer);
}

} // namespace

bool Layout::is_comment(std::string_view bytes, const Record& record) const {
  return !record.fault && record.cells[0].between_quotes(bytes.data()).starts_with('#') &&
         table.is_comment(RowMaker(bytes, dialect).row_of(record));
}

Layout::Layout(std::string_view bytes, const Options& given, Use use) : options(given) {
  const Line top{common::bom_size(bytes), 1};
  const auto declared = declared_delimiter(bytes.substr(top.offset));
  if (declared && !options.delimiter && declared != options.quote) {
    options.delimiter = declared;
  }
  const uint64_t named = options.is_headless() ? options.data_row : options.header_row.value_or(0);
  const Line begin = line_numbered(bytes, top, std::max<uint64_t>(named, declared ? 2 : 1));
  if (named > 1 && begin.offset == bytes.size()) {
    throw std::invalid_argument(
        fmt::format("the table is said to start on line {}, past the end of the file", named));
  }
  const std::string_view text =
      options.last_row == Options::no_limit
          ? bytes
          : bytes.substr(0, line_numbered(bytes, begin, uint64_t{options.last_row} + 1).offset);
  header_begin = data_begin = data_end = text.size();

  Detection found = detect_dialect(text, begin, options);
  Sample& sample = found.sample;
  dialect = sample.dialect;
  fields = sample.width;
  rival_delimiter = found.rival_delimiter;
  sample_end = sample.end();
  unusual_quoting = dialect.quote != options.quote.value_or('"') || dialect.backslash_escapes;
  uneven_last_separator = sample.uneven_last_separator;
  has_row_names = sample.has_row_names;
  if (!sample.rows.empty() && !options.has_all_columns()) {
    clip_sample(options, sample);
  }
  if (sample.rows.empty()) {
    records_above = count_lines(bytes.substr(top.offset));
    return;
  }
  find_data(text, sample, *this);
  find_table(text, sample, use, *this);
  records_below = count_lines(bytes.substr(data_end));
  quotes_may_be_text =
      dialect.delimiter == '\t' && !options.quote && fields > 1 && hardly_uses_quotes(sample);
  quotes_may_hold_rows = !options.quote && !has_cell_of_several_lines(sample);
  has_spaced_separators = options.as_written && spaces_its_separators(bytes, *this);
  text_end = bytes.substr(0, data_end).find_last_not_of("\r\n") + 1;
}

} // namespace assay::csv
