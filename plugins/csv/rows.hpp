// Walks the records of a surveyed table, with the vector scan wherever it accepts them.
#pragma once

#include "csv/row_maker.hpp"
#include "csv/survey.hpp"

#include <memory>

namespace assay::csv {

// A row whose cell ends the vector scan has found.
struct PlainRow {
  Cell cell(size_t column) const {
    Cell cell{column == 0 ? begin : base + ends[column - 1] + 1, base + ends[column], false};
    while (may_be_padded && cell.begin < cell.end && dialect.is_padding(bytes[cell.begin])) {
      ++cell.begin;
    }
    while (may_be_padded && cell.begin < cell.end && dialect.is_padding(bytes[cell.end - 1])) {
      --cell.end;
    }
    cell.quoted = bytes[cell.begin] == dialect.quote;
    return cell;
  }

  const char* bytes;
  Dialect dialect;
  size_t width;
  bool may_be_padded;
  bool may_have_escapes;
  size_t base; // that `ends` count from
  const uint32_t* ends;
  size_t begin;
  size_t end = 0;
};

struct TokenizedRow {
  static constexpr bool may_be_padded = true;
  static constexpr bool may_have_escapes = true;

  Cell cell(size_t column) const { return cells[column]; }

  const Cell* cells;
  size_t width;
  size_t begin;
  size_t end;
};

template <typename Row> bool is_blank(const Row& row) {
  // Without padding, the longest blank row has "" in every cell.
  if (!row.may_be_padded && row.end - row.begin >= 3 * row.width) {
    return false;
  }
  for (size_t column = 0; column < row.width; ++column) {
    if (column > max_columns || !row.cell(column).is_empty_in_row_of(row.width)) {
      return false;
    }
  }
  return true;
}

class RowWalker {
public:
  RowWalker(const sdk::Call& call, const Layout& layout)
      : bytes_(call.bytes().substr(0, layout.data_end)), layout_(layout),
        tokenizer_(bytes_, layout.dialect),
        scan_plain_(layout.options.has_all_columns() ? plain_scanner(call, layout)
                                                     : choose_plain_scanner(0)),
        keeps_padding_(layout.options.as_written) {}

  // Calls `visit` with each record that starts in the range, and returns where the next one starts.
  template <typename Visit> size_t walk(assay_range range, Visit visit) {
    size_t offset = range.begin;
    while (offset < range.end) {
      const size_t width = layout_.width();
      const size_t limit = std::min(range.end, offset + plain_stretch_size);
      const PlainRun run =
          scan_plain_({bytes_, layout_.dialect, width, offset, limit, ends_.get()});
      PlainRow row{bytes_.data(),   layout_.dialect, width,       run.has_padding,
                   run.has_escapes, offset,          ends_.get(), offset};
      for (size_t index = 0; index < run.rows; ++index, row.ends += width) {
        row.end = offset + row.ends[width - 1];
        visit(row);
        row.begin =
            row.end + (row.bytes[row.end] == '\r' && row.bytes[row.end + 1] == '\n' ? 2 : 1);
      }
      offset = run.next;
      if (run.rows == 0) {
        tokenizer_.read(offset, record_);
        if (!record_.is_comment) {
          visit(in_range(record_));
        }
        offset = record_.next;
      }
    }
    return offset;
  }

  // What a cell says. Text that had escapes is passed through `keep`, which must copy it.
  template <typename Row, typename Keep>
  std::string_view text(const Row& row, const Cell& cell, Keep keep) {
    if (row.may_have_escapes &&
        (cell.quoted || (bytes_.data()[cell.begin] == '=' && !keeps_padding_))) {
      std::string_view text = tokenizer_.text(cell, scratch_);
      text = text.data() == scratch_.data() ? keep(text) : text;
      return keeps_padding_ ? text : without_formula(text);
    }
    if (keeps_padding_ && row.may_be_padded && !cell.quoted && cell.begin < cell.end) {
      return with_padding(cell, row.begin, row.end);
    }
    return cell.between_quotes(bytes_.data());
  }

private:
  // A record with too many fields stays too long.
  TokenizedRow in_range(const Record& record) const {
    if (layout_.options.has_all_columns()) {
      return {record.cells.data(), record.width, record.begin, record.end};
    }
    const size_t first = std::min<size_t>(layout_.options.first_column - 1, record.width);
    const size_t most = layout_.width() + (record.width > layout_.fields ? 1 : 0);
    return {record.cells.data() + first, std::min(record.width - first, most), record.begin,
            record.end};
  }

  std::string_view with_padding(Cell cell, size_t row_begin, size_t row_end) const {
    while (!layout_.has_spaced_separators && cell.begin > row_begin &&
           layout_.dialect.is_padding(bytes_[cell.begin - 1])) {
      --cell.begin;
    }
    while (cell.end < row_end && layout_.dialect.is_padding(bytes_[cell.end])) {
      ++cell.end;
    }
    return cell.between_quotes(bytes_.data());
  }

  std::string_view bytes_;
  const Layout& layout_;
  Tokenizer tokenizer_;
  PlainScanner scan_plain_;
  bool keeps_padding_;
  std::unique_ptr<uint32_t[]> ends_ =
      std::make_unique_for_overwrite<uint32_t[]>(plain_stretch_size + separator_slack);
  Record record_;
  std::string scratch_;
};

} // namespace assay::csv
