#include "csv/cells.hpp"

#include "csv/row_sorter.hpp"

#include <mutex>

namespace assay::csv {
namespace {

constexpr size_t limited_stretch_size = 4096;

class PieceScanner {
public:
  PieceScanner(const sdk::Call& call, const Layout& layout, std::span<const uint32_t> columns,
               const assay_batch_sink& sink, uint64_t part, assay_range piece)
      : columns_(columns), piece_(piece), walker_(call, layout),
        batch_(sink, columns.size(), part, ASSAY_PLACES_ARE_OFFSETS),
        sorter_(call, layout, piece.begin) {}

  // Stops at the end of a stretch once it has given more than `row_limit` rows.
  OddRows scan(uint64_t row_limit) {
    const auto sort = [&](const auto& row) {
      const bool blank = is_blank(row);
      if (!sorter_.has_met_another_table(row, blank) &&
          (blank ? sorter_.is_blank_data(row) : sorter_.is_data(row))) {
        add(row);
      }
    };
    const size_t step = row_limit == UINT64_MAX ? piece_.end : limited_stretch_size;
    for (size_t offset = piece_.begin; offset < piece_.end && rows_ <= row_limit;) {
      offset = walker_.walk({offset, std::min<size_t>(offset + step, piece_.end)}, sort);
    }
    batch_.flush();
    return {sorter_.notes(), sorter_.blank_rows};
  }

  uint64_t rows() const { return rows_; }

private:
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
    ++rows_;
  }

  std::span<const uint32_t> columns_;
  assay_range piece_;
  RowWalker walker_;
  sdk::BatchWriter batch_;
  RowSorter sorter_;
  uint64_t rows_ = 0;
};

} // namespace

OddRows scan_cells(const sdk::Call& call, const Layout& layout, const Survey& survey,
                   std::span<const uint32_t> columns, const assay_batch_sink& sink,
                   uint64_t row_limit) {
  OddRows all;
  const bool is_limited = sink.in_order != 0 && row_limit < UINT64_MAX;
  uint64_t rows = 0;
  std::mutex mutex;
  const auto scan_piece = [&](uint64_t index, uint32_t /*lane*/) {
    const assay_range piece = survey.pieces[index];
    PieceScanner scanner(call, layout, columns, sink, index, piece);
    const OddRows odd = scanner.scan(is_limited ? row_limit - rows : UINT64_MAX);
    call.progress(piece.begin, piece.end);
    const std::lock_guard lock(mutex);
    all.notes.add(odd.notes);
    all.blank += odd.blank;
    rows += scanner.rows();
    all.is_cut_short = is_limited && rows > row_limit;
  };
  if (sink.in_order == 0) {
    call.parallel(survey.pieces.size(), scan_piece);
  } else {
    for (size_t index = 0; index < survey.pieces.size() && !all.notes.refuse() && !all.is_cut_short;
         ++index) {
      scan_piece(index, 0);
    }
  }
  return all;
}

} // namespace assay::csv
