#include "csv/faults.hpp"

#include "common/utf8.hpp"

#include <fmt/core.h>

namespace assay::csv {
namespace {

constexpr size_t npos = std::string_view::npos;

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string_view ragged_help(const Layout& layout, const RowError& fault) {
  if (fault.kind == RowError::Kind::cut_row) {
    return "the file seems to be cut off; export or copy it again";
  }
  if (fault.kind == RowError::Kind::short_row) {
    return "add the missing fields; if a value holds a line break, put it in quotes";
  }
  if (layout.fields == 1) {
    return "if the file has one column, quote this value or set the delimiter option to none; if "
           "the first row is a title, name the header's line with the header_row option";
  }
  return "if a value holds the separator, put it in quotes; if the header lacks a name, add it; "
         "if the header is on another line, name that with the header_row option";
}

std::string ragged_message(const Layout& layout, const RowError& fault) {
  const std::string_view name = delimiter_name(layout.dialect.delimiter);
  return fmt::format("{} has {}, expected {}{}",
                     fault.kind == RowError::Kind::cut_row ? "the unfinished last row" : "row",
                     counted(fault.fields, "field"), layout.fields,
                     name.empty() ? "" : fmt::format(" ({}-separated)", name));
}

RowError quote_fault(const Record& record) {
  return {record.fault == QuoteError::unclosed ? RowError::Kind::unclosed_quote
                                               : RowError::Kind::text_after_quote,
          record.fault_offset, record.width};
}

void report_delimiter_doubt(const sdk::Call& call, const Layout& layout) {
  const std::string_view rival = delimiter_name(*layout.rival_delimiter);
  std::string message;
  if (layout.dialect.delimiter == no_delimiter) {
    message = "the header has one field, so the commas below it were read as parts of numbers";
  } else if (layout.fields == 1) {
    message = fmt::format("read as one column, although every row but the header has a {}", rival);
  } else {
    message = fmt::format("read as {}-separated, although {}-separated fits the first rows too",
                          delimiter_name(layout.dialect.delimiter), rival);
  }
  call.warning({.code = "csv.delimiter-doubt",
                .message = message,
                .help = "settle it with the delimiter option (none for one column), and with "
                        "header_row if the first row is a title",
                .offset = layout.header_begin});
}

void report_quoting(const sdk::Call& call, const Layout& layout) {
  std::string_view message = "cells were read as quoted with single quotes";
  if (layout.dialect.quote == no_quote) {
    message = "quotes were read as plain text, since they do not enclose whole cells";
  } else if (layout.dialect.backslash_escapes) {
    message = "a backslash inside quotes was read as an escape";
  }
  call.warning({.code = "csv.quoting",
                .message = message,
                .help = "other programs may read this file differently; the quote option names "
                        "the quote character, or none",
                .offset = layout.header_begin});
}

} // namespace

std::optional<RowError> fault_in(const Record& record, size_t width, const Dialect& dialect) {
  using Kind = RowError::Kind;
  if (record.fault) {
    return quote_fault(record);
  }
  if (record.width > width && !record.is_blank()) {
    // The separator that starts the first field too many.
    return RowError{Kind::long_row, record.cells[width - 1].end, record.width};
  }
  if (record.width < width && !record.is_blank()) {
    return RowError{record.has_line_end() ? Kind::short_row : Kind::cut_row, record.end,
                    record.width};
  }
  // Tab-separated files have no common rule for quotes, and apostrophes are everywhere.
  if (record.stray_quote && dialect.delimiter != '\t' && dialect.quote == '"') {
    return RowError{Kind::stray_quote, *record.stray_quote, record.width};
  }
  return std::nullopt;
}

void report_fault(const sdk::Call& call, const Layout& layout, const RowError& fault,
                  uint32_t severity, uint64_t count, std::string_view outcome) {
  sdk::Finding finding{.offset = fault.offset, .count = count};
  std::string message;
  if (fault.is_ragged()) {
    finding.code = "csv.field-count";
    message = ragged_message(layout, fault);
    finding.help = ragged_help(layout, fault);
  } else if (fault.kind == RowError::Kind::unclosed_quote) {
    finding.code = "csv.unclosed-quote";
    message = "the quote that opens this cell is not closed";
    finding.help = "close it, or export the file again if it was cut off; if quotes are plain "
                   "text in this file, set the quote option to none";
  } else if (fault.kind == RowError::Kind::text_after_quote) {
    finding.code = "csv.text-after-quote";
    message = "text follows this closing quote, expected a separator or the end of the line";
    finding.help = "double each quote inside a quoted cell; if quotes are plain text in this "
                   "file, set the quote option to none";
  } else if (fault.kind == RowError::Kind::rows_in_cell) {
    finding.code = "csv.rows-in-cell";
    message = "a quoted cell of this row holds lines that look like whole rows";
    finding.help = "if they are rows, set the quote option to none; if they are its text, set it "
                   "to the quote character";
  } else {
    finding.code = "csv.stray-quote";
    message = "a quote inside an unquoted cell was read as plain text";
    finding.help = "strict readers need the cell in quotes, with this one doubled";
  }
  finding.message = message.append(outcome);
  call.report(severity, finding);
}

size_t find_bad_byte(std::string_view text) {
  return std::min(common::find_bad_utf8(text), text.find('\0'));
}

void report_bad_byte(const sdk::Call& call, size_t offset) {
  if (call.bytes()[offset] != '\0') {
    common::report_bad_utf8(call, offset);
    return;
  }
  call.error({.code = "csv.nul-byte",
              .message = "a NUL byte, expected text",
              .help = "if the file is UTF-16, name that encoding (--encoding, the encoding "
                      "argument or the policy); else it is damaged, so export it again",
              .offset = offset});
}

bool has_sound_head(std::string_view bytes, const Layout& layout) {
  return find_bad_byte(bytes.substr(0, layout.data_begin)) == npos &&
         layout.fields <= max_columns && !layout.header_has_fault;
}

bool check_head(const sdk::Call& call, const Layout& layout) {
  if (has_sound_head(call.bytes(), layout)) {
    return true;
  }
  if (const size_t bad = find_bad_byte(call.bytes().substr(0, layout.data_begin)); bad != npos) {
    report_bad_byte(call, bad);
  } else if (layout.fields > max_columns) {
    call.unchecked({.code = "csv.too-wide",
                    .message = fmt::format("the header has more than {} fields", max_columns),
                    .help = "check that the file has line ends, or split its columns over files",
                    .offset = layout.header_begin});
  } else {
    Record header;
    Tokenizer(call.bytes(), layout.dialect).read(layout.header_begin, header);
    report_fault(call, layout, quote_fault(header), ASSAY_SEVERITY_ERROR);
  }
  return false;
}

bool check_table(const sdk::Call& call, const Layout& layout, grid::Notes::Rigour rigour) {
  const uint32_t severity =
      rigour == grid::Notes::Rigour::strict ? ASSAY_SEVERITY_ERROR : ASSAY_SEVERITY_UNCHECKED;
  if (!check_head(call, layout) || !layout.table.check_header(site_of(call), severity)) {
    return false;
  }
  if (layout.table.notes.refuse()) {
    layout.table.notes.report(site_of(call), rigour);
  }
  return !layout.table.notes.refuse();
}

void report_reading(const sdk::Call& call, const Layout& layout) {
  call.fact("header_row", layout.table.header_row);
  if (layout.dialect.delimiter != no_delimiter) {
    call.fact("delimiter", std::string_view(&layout.dialect.delimiter, 1));
  }
  if (layout.fields == 0) {
    call.warning({.code = "csv.empty",
                  .message = "the file has no header and no rows",
                  .help = "if it should hold data, export it again"});
  }
  if (layout.has_row_names) {
    call.warning({.code = "csv.row-names",
                  .message =
                      "the header is one name short, so the first column was read as the rows' "
                      "own names, as R writes them",
                  .help = "if another column lacks its name, add that to the header",
                  .offset = layout.header_begin});
  }
  if (layout.uneven_last_separator) {
    call.warning({.code = "csv.trailing-separator",
                  .message = "either the header or the data rows end in a separator, but not both",
                  .help = "strict readers need the same number of fields in each",
                  .offset = layout.header_begin});
  }
  if (layout.rival_delimiter) {
    report_delimiter_doubt(call, layout);
  }
  if (layout.unusual_quoting) {
    report_quoting(call, layout);
  }
}

} // namespace assay::csv
