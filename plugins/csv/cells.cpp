#include "csv/cells.hpp"

#include "csv/row_sorter.hpp"
#include "csv/second_table.hpp"

#include <mutex>

namespace assay::csv {
namespace {

class PieceScanner {
public:
  PieceScanner(const sdk::Call& call, const Layout& layout, std::span<const uint32_t> columns,
               const assay_batch_sink& sink, uint64_t part)
      : bytes_(call.bytes()), layout_(layout), columns_(columns), walker_(call, layout),
        batch_(sink, columns.size(), part, ASSAY_PLACES_ARE_OFFSETS),
        sorter_(call, layout, walker_) {}

  OddRows scan(assay_range piece) {
    SecondTableWatch watch(bytes_, layout_, piece.begin);
    walker_.walk(piece, [&](const auto& row) {
      const bool blank = is_blank(row);
      if (watch.has_met_one(row, blank)) {
        return;
      }
      if (blank ? sorter_.is_blank_data(row) : sorter_.is_data(row)) {
        add(row);
      }
    });
    batch_.flush();
    OddRows odd = sorter_.odd();
    if (const auto offset = watch.found()) {
      odd.second_tables.add(*offset);
    }
    if (const auto offset = watch.doubted()) {
      odd.doubted_tables.add(*offset);
    }
    return odd;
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

  std::string_view bytes_;
  const Layout& layout_;
  std::span<const uint32_t> columns_;
  RowWalker walker_;
  sdk::BatchWriter batch_;
  RowSorter sorter_;
};

} // namespace

void report_odd_rows(const sdk::Call& call, const OddRows& odd, Totals totals) {
  const auto warn = [&](const Tally& tally, sdk::Finding finding) {
    finding.offset = tally.first;
    finding.count = tally.count;
    if (tally.count > 0) {
      call.warning(finding);
    }
  };
  if (odd.second_tables.count > 0) {
    report_second_table(call, odd.second_tables.first, ASSAY_SEVERITY_UNCHECKED);
    return;
  }
  if (odd.blank.count > 0) {
    call.fact("empty_rows", odd.blank.count);
  }
  warn(odd.without_values, {.code = "csv.blank-row",
                            .message = "a row with no values was left out",
                            .help = "if such rows stand for records, add their count to yours"});
  warn(odd.repeated_headers, {.code = "csv.repeated-header",
                              .message = "a row that repeats the header was left out",
                              .help = "this happens when files are joined; remove the repeats"});
  warn(odd.units, {.code = "csv.units-row",
                   .message = "a row of units or dashes below the header was left out",
                   .help = "if it is data, name the header's line with the header_row option"});
  if (totals == Totals::skip) {
    warn(odd.totals, {.code = "csv.totals-row",
                      .message = "a row that looks like a total was left out",
                      .help = "if it is data, set the totals option to keep"});
  } else if (totals == Totals::unsaid) {
    warn(odd.totals, {.code = "csv.totals-row",
                      .message = "a row that looks like a total was kept, so sums and counts may "
                                 "take in its figures twice",
                      .help = "set the totals option to skip, or to keep if it is data"});
  }
}

OddRows scan_cells(const sdk::Call& call, const Layout& layout, const Survey& survey,
                   std::span<const uint32_t> columns, const assay_batch_sink& sink) {
  OddRows all;
  std::mutex mutex;
  const auto scan_piece = [&](uint64_t index, uint32_t /*lane*/) {
    const assay_range piece = survey.pieces[index];
    const OddRows odd = PieceScanner(call, layout, columns, sink, index).scan(piece);
    call.progress(piece.begin, piece.end);
    const std::lock_guard lock(mutex);
    for (const auto kind :
         {&OddRows::blank, &OddRows::without_values, &OddRows::repeated_headers, &OddRows::units,
          &OddRows::totals, &OddRows::doubted_tables, &OddRows::second_tables}) {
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
