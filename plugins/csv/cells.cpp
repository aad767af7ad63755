#include "csv/cells.hpp"

#include "csv/row_sorter.hpp"

#include <mutex>

namespace assay::csv {
namespace {

class PieceScanner {
public:
  PieceScanner(const sdk::Call& call, const Layout& layout, std::span<const uint32_t> columns,
               const assay_batch_sink& sink, uint64_t part, assay_range piece)
      : columns_(columns), piece_(piece), walker_(call, layout),
        batch_(sink, columns.size(), part, ASSAY_PLACES_ARE_OFFSETS),
        sorter_(call, layout, piece.begin) {}

  OddRows scan() {
    walker_.walk(piece_, [&](const auto& row) {
      const bool blank = is_blank(row);
      if (!sorter_.has_met_another_table(row, blank) &&
          (blank ? sorter_.is_blank_data(row) : sorter_.is_data(row))) {
        add(row);
      }
    });
    batch_.flush();
    return {sorter_.notes(), sorter_.blank_rows};
  }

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
  }

  std::span<const uint32_t> columns_;
  assay_range piece_;
  RowWalker walker_;
  sdk::BatchWriter batch_;
  RowSorter sorter_;
};

} // namespace

OddRows scan_cells(const sdk::Call& call, const Layout& layout, const Survey& survey,
                   std::span<const uint32_t> columns, const assay_batch_sink& sink) {
  OddRows all;
  std::mutex mutex;
  const auto scan_piece = [&](uint64_t index, uint32_t /*lane*/) {
    const assay_range piece = survey.pieces[index];
    const OddRows odd = PieceScanner(call, layout, columns, sink, index, piece).scan();
    call.progress(piece.begin, piece.end);
    const std::lock_guard lock(mutex);
    all.notes.add(odd.notes);
    all.blank += odd.blank;
  };
  if (sink.in_order == 0) {
    call.parallel(survey.pieces.size(), scan_piece);
  } else {
    for (size_t index = 0; index < survey.pieces.size() && !all.notes.refuse(); ++index) {
      scan_piece(index, 0);
    }
  }
  return all;
}

} // namespace assay::csv
