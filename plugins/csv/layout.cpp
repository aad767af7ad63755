#include "csv/layout.hpp"

#include "common/first_row.hpp"
#include "common/header_levels.hpp"
#include "common/labels.hpp"
#include "common/totals_row.hpp"
#include "common/utf8.hpp"
#include "csv/dialect.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace assay::csv {
namespace {

constexpr size_t most_note_lines = 40;

uint64_t lines_before(std::string_view bytes, size_t end) {
  uint64_t lines = 0;
  for (size_t offset = 0; offset < end; offset = next_line(bytes, offset)) {
    ++lines;
  }
  return lines;
}

uint64_t line_at(std::string_view bytes, size_t line_start) {
  const size_t bom = common::bom_size(bytes);
  return lines_before(bytes.substr(bom), line_start - bom) + 1;
}

size_t start_of_line(std::string_view bytes, size_t offset, uint64_t line) {
  for (uint64_t passed = 1; passed < line && offset < bytes.size(); ++passed) {
    offset = next_line(bytes, offset);
  }
  if (offset == bytes.size() && line > 1) {
    throw std::invalid_argument(fmt::format("header_row is {}, past the end of the file", line));
  }
  return offset;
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

// A note reads like one and has no values beside it. Below a blank row it may have any width up to
// the table's. Right below the data it is one field with a line end, which a cut-off row lacks.
void find_notes(std::string_view bytes, const Sample& sample, Layout& layout) {
  if (layout.width() < 2) {
    return;
  }
  const Tokenizer tokenizer(bytes, layout.dialect);
  Record record;
  std::string scratch;
  Margin run;
  bool needs_blank = false;
  size_t lines = 0;
  for (size_t end = bytes.size(); end > layout.data_begin && ++lines <= most_note_lines;) {
    const auto begin = previous_line(bytes, layout.data_begin, end);
    if (!begin) {
      break;
    }
    end = *begin;
    tokenizer.read(*begin, record);
    if (record.is_blank()) {
      layout.notes = run;
      needs_blank = false;
      continue;
    }
    const bool alone =
        std::all_of(record.cells.begin() + 1, record.cells.end(),
                    [&](const Cell& cell) { return cell.is_empty_in_row_of(record.width); });
    if (record.fault || record.stray_quote || (!alone && record.width >= layout.width()) ||
        !common::looks_like_note(tokenizer.text(record.cells[0], scratch))) {
      break;
    }
    run = {*begin, run.rows + 1};
    // Where the first column holds such text, only a blank row tells a note from a short row.
    const auto is_wordy_data = [&](const common::LeadingRow& row) {
      return row.cells.size() == layout.width() && common::looks_like_note(row.cells[0]);
    };
    needs_blank = needs_blank || record.width > 1 || !record.has_line_end() ||
                  std::any_of(sample.rows.begin() + static_cast<ptrdiff_t>(sample.header),
                              sample.rows.end(), is_wordy_data);
    if (!needs_blank) {
      layout.notes = run;
    }
  }
}

void find_closing_total(std::string_view bytes, const Sample& sample, Layout& layout) {
  const Tokenizer tokenizer(bytes, layout.dialect);
  Record record;
  size_t end = layout.data_end;
  for (size_t lines = 0; lines == 0 || record.is_blank(); ++lines) {
    const auto begin = previous_line(bytes, layout.data_begin, end);
    if (!begin || lines == most_note_lines) {
      return;
    }
    end = *begin;
    tokenizer.read(end, record);
  }
  common::LeadingRow last;
  for (const Cell& cell : record.cells) {
    last.cells.push_back(cell.between_quotes(bytes.data()));
  }
  size_t count = 0;
  while (sample.header + 1 + count < sample.places.size() &&
         sample.places[sample.header + 1 + count].begin < record.begin) {
    ++count;
  }
  const auto above = std::span(sample.rows).subspan(sample.header + 1, count);
  if (common::is_closing_total(last, above)) {
    layout.closing_total = record.begin;
  }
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

void take_header_levels(const Sample& sample, Layout& layout) {
  const size_t header = sample.header;
  if (common::starts_with_units(std::span(sample.rows).subspan(header + 1))) {
    layout.units_row = sample.places[header + 1].begin;
  }
  if (header == 0 || sample.doubted_title) {
    return;
  }
  if (auto names = common::join_levels(std::span(sample.rows).subspan(header - 1));
      !names.empty()) {
    layout.names = std::move(names);
    layout.groups_row = sample.places[header - 1].begin;
    --layout.titles.rows;
  }
}

void find_other_tables(const Sample& sample, Layout& layout) {
  size_t end = sample.rows.size();
  while (end > sample.header + 1 && sample.places[end - 1].begin >= layout.data_end) {
    --end;
  }
  const auto table = std::span(sample.rows).first(end).subspan(sample.header);
  layout.beside = common::find_table_beside(table);
  if (layout.header_is_given) {
    layout.beside.verdict = std::min(layout.beside.verdict, common::OtherTable::possible);
  }
  if (const auto row = common::find_header_among_data(table)) {
    layout.header_among_data = sample.places[sample.header + *row].begin;
  }
}

void take_header(std::string_view bytes, const Sample& sample, const Options& options,
                 Layout& layout) {
  const common::LeadingRow& header = sample.rows[sample.header];
  const Sample::Place& place = sample.places[sample.header];
  layout.header_begin = place.begin;
  layout.header_is_given = options.header_line.has_value();
  layout.titles = {sample.places.front().begin, sample.header};
  layout.records_above = line_at(bytes, place.begin);
  if (options.header_line == 0) {
    for (size_t column = 1; column <= header.cells.size(); ++column) {
      layout.names.push_back(fmt::format("column_{}", column));
    }
    layout.data_begin = place.begin;
    --layout.records_above;
    return;
  }
  layout.names.assign(header.cells.begin(), header.cells.end());
  if (!options.header_line) {
    take_header_levels(sample, layout);
  }
  layout.names.resize(sample.width);
  layout.header_line = layout.records_above;
  layout.data_begin = place.next;
  layout.header_has_fault = place.fault.has_value();
  layout.uneven_last_separator = sample.width != header.cells.size();
  if (const auto title = sample.doubted_title) {
    layout.rival_header_line = line_at(bytes, sample.places[*title].begin);
    layout.rival_header_fits = sample.rows[*title].cells.size() == sample.width;
  }
}

} // namespace

std::string Layout::labels(const sdk::Call& call) const {
  const std::string_view margin = call.bytes().substr(0, groups_row.value_or(header_begin));
  Options headless(call);
  headless.header_line = 0;
  const Sample above(margin, std::min(common::bom_size(margin), margin.size()), dialect, headless);
  return common::labels_of(above.rows, names, names, above.end() < margin.size());
}

Layout::Layout(std::string_view bytes, const Options& options, Use use)
    : header_begin(bytes.size()), data_begin(bytes.size()), data_end(bytes.size()) {
  Options known = options;
  size_t begin = common::bom_size(bytes);
  const auto declared = declared_delimiter(bytes.substr(begin));
  if (declared && !known.delimiter && declared != known.quote) {
    known.delimiter = declared;
  }
  const uint64_t first_line = std::max<uint64_t>(options.header_line.value_or(0), 1);
  begin = first_line == 1 && declared ? next_line(bytes, begin)
                                      : start_of_line(bytes, begin, first_line);

  const Detection found = detect_dialect(bytes, begin, known);
  dialect = found.sample.dialect;
  rival_delimiter = found.rival_delimiter;
  sample_end = found.sample.end();
  unusual_quoting = dialect.quote != options.quote.value_or('"') || dialect.backslash_escapes;
  if (found.sample.rows.empty()) {
    records_above = line_at(bytes, bytes.size()) - 1;
    return;
  }
  take_header(bytes, found.sample, options, *this);
  find_notes(bytes, found.sample, *this);
  if (notes.rows > 0) {
    data_end = notes.offset;
    records_below = lines_before(bytes.substr(data_end), bytes.size() - data_end);
  }
  if (use == Use::read) {
    find_closing_total(bytes, found.sample, *this);
  }
  if (use == Use::read && header_line > 0) {
    header_looks_like_data =
        !header_is_given && common::looks_like_first_data_row(
                                std::span(found.sample.rows).subspan(found.sample.header));
    find_other_tables(found.sample, *this);
  }
  quotes_may_be_text = dialect.delimiter == '\t' && !options.quote && width() > 1 &&
                       hardly_uses_quotes(found.sample);
  quotes_may_hold_rows = !options.quote && !has_cell_of_several_lines(found.sample);
  has_spaced_separators = options.as_written && spaces_its_separators(bytes, *this);
  text_end = bytes.substr(0, data_end).find_last_not_of("\r\n") + 1;
}

} // namespace assay::csv
