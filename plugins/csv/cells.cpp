#include "csv/cells.hpp"

#include "common/totals_row.hpp"
#include "common/utf8.hpp"
#include "csv/second_table.hpp"

#include <algorithm>
#include <mutex>

namespace assay::csv {
namespace {

// For text that is used before the next cell is read.
std::string_view without_copy(std::string_view text) { return text; }

class PieceScanner {
public:
  PieceScanner(const sdk::Call& call, const Layout& layout, std::span<const uint32_t> columns,
               const assay_batch_sink& sink, uint64_t part)
      : bytes_(call.bytes()), layout_(layout), options_(call), columns_(columns),
        walker_(call, layout), batch_(sink, columns.size(), part, ASSAY_PLACES_ARE_OFFSETS),
        header_can_repeat_(layout.header_line > 0 && !layout.header_looks_like_data &&
                           std::count(layout.names.begin(), layout.names.end(), "") + 1 <
                               std::ssize(layout.names)) {}

  OddRows scan(assay_range piece) {
    SecondTableWatch watch(bytes_, layout_, piece.begin);
    walker_.walk(piece, [&](const auto& row) {
      const bool blank = is_blank(row);
      if (watch.has_met_one(row, blank)) {
        return;
      }
      if (blank) {
        count_blank(row);
      } else if (is_data(row)) {
        add(row);
      }
    });
    batch_.flush();
    if (const auto offset = watch.found()) {
      odd_.second_tables.add(*offset);
    }
    return odd_;
  }

private:
  template <typename Row> void count_blank(const Row& row) {
    odd_.blank.add(row.begin);
    if (row.width == layout_.width()) {
      odd_.without_values.add(row.begin);
    }
  }

  template <typename Row> bool is_data(const Row& row) {
    // In a row with too many fields, no cell is known to be in its column.
    if (row.width > layout_.width() || (row.width < layout_.width() && options_.whole_rows)) {
      return false;
    }
    if (header_can_repeat_ && repeats_header(row)) {
      odd_.repeated_headers.add(row.begin);
      return false;
    }
    if (row.begin == layout_.closing_total || (may_be_total(row) && is_total(row))) {
      odd_.totals.add(row.begin);
      return options_.totals != Totals::skip;
    }
    return true;
  }

  template <typename Row> bool repeats_header(const Row& row) {
    // The last name first: files that were joined may have a byte order mark before the first.
    for (size_t column = layout_.width(); column-- > 0;) {
      const std::string& name = layout_.names[column];
      const Cell cell = column < row.width ? row.cell(column) : Cell{0, 0, false};
      if (column > 0 && !name.empty() && bytes_.data()[cell.begin] != name[0] && !cell.quoted) {
        return false;
      }
      std::string_view text = trimmed(walker_.text(row, cell, without_copy));
      if (column == 0 && common::bom_size(text) > 0) {
        text.remove_prefix(common::bom_size(text));
        text = text.size() == name.size() + 2 && text.starts_with('"') ? text.substr(1, name.size())
                                                                       : text;
      }
      if (text != name) {
        return false;
      }
    }
    return true;
  }

  template <typename Row> bool may_be_total(const Row& row) const {
    const auto has_label = [&](size_t column) {
      const Cell cell = row.cell(column);
      const size_t begin = cell.begin + (cell.quoted ? 1 : 0);
      return common::may_start_with_total_label({bytes_.data() + begin, bytes_.size() - begin});
    };
    return row.width > 1 && (has_label(0) || has_label(1));
  }

  template <typename Row> [[gnu::noinline]] bool is_total(Row row) {
    candidate_.cells.clear();
    for (size_t column = 0; column < row.width; ++column) {
      candidate_.cells.push_back(row.cell(column).between_quotes(bytes_.data()));
    }
    return common::is_labelled_total(candidate_);
  }

  // By value, so that writing a cell cannot be taken to change the row.
  template <typename Row> void add(Row row) {
    const auto keep = [this](std::string_view text) { return batch_.keep(text); };
    size_t slot = 0;
    for (const uint32_t column : columns_) {
      if (column >= row.width) {
        break;
      }
      const std::string_view text = walker_.text(row, row.cell(column), keep);
      batch_.set(slot++, text.empty() ? ASSAY_CELL_NULL : ASSAY_CELL_UNTYPED, text);
    }
    batch_.end_row(row.begin);
  }

  std::string_view bytes_;
  const Layout& layout_;
  Options options_;
  std::span<const uint32_t> columns_;
  RowWalker walker_;
  sdk::BatchWriter batch_;
  bool header_can_repeat_;
  OddRows odd_;
  common::LeadingRow candidate_;
};

} // namespace

OddRows scan_cells(const sdk::Call& call, const Layout& layout, const Survey& survey,
                   std::span<const uint32_t> columns, const assay_batch_sink& sink) {
  OddRows all;
  std::mutex mutex;
  const auto scan_piece = [&](uint64_t index, uint32_t /*lane*/) {
    const assay_range piece = survey.pieces[index];
    const OddRows odd = PieceScanner(call, layout, columns, sink, index).scan(piece);
    call.progress(piece.begin, piece.end);
    const std::lock_guard lock(mutex);
    for (const auto kind : {&OddRows::blank, &OddRows::without_values, &OddRows::repeated_headers,
                            &OddRows::totals, &OddRows::second_tables}) {
      (all.*kind).add((odd.*kind).first, (odd.*kind).count);
    }
  };
  if (sink.in_order == 0) {
    call.parallel(survey.pieces.size(), scan_piece);
  } else {
    for (size_t index = 0; index < survey.pieces.size() && all.second_tables.count == 0; ++index) {
      scan_piece(index, 0);
    }
  }
  return all;
}

} // namespace assay::csv
