// One pass over the data rows on every core: where records start, and what is wrong with them.
#pragma once

#include "csv/faults.hpp"
#include "csv/plain_rows.hpp"

#include <assay/reader.h>

namespace assay::csv {

// Keeps the first faults of each kind, and counts all.
class RowErrors {
public:
  static constexpr size_t most_kept = 101;

  void add(const RowError& fault);
  // Appends a later list whose records were counted from `records_before`.
  void append(const RowErrors& later, uint64_t records_before);

  const std::vector<RowError>& kept() const { return kept_; }
  const RowError* first_error() const;
  uint64_t total(RowError::Kind kind) const { return totals_[static_cast<size_t>(kind)]; }

private:
  std::vector<RowError> kept_;
  std::array<uint64_t, RowError::kind_count> totals_{};
};

struct Survey {
  std::vector<assay_range> pieces; // whole records, in order, covering the data rows
  uint64_t records = 0;
  RowErrors faults;
  grid::Notes comments; // those that would be ragged rows
  // The first byte from the data on that is not text. If set, the rest of the survey is partial.
  std::optional<size_t> bad_byte;

  bool is_clean() const { return !bad_byte && faults.first_error() == nullptr; }
};

void report_rows_in_cells(const sdk::Call& call, const Layout& layout, const RowErrors& faults);

PlainScanner plain_scanner(const sdk::Call& call, const Layout& layout);
size_t piece_bytes(const sdk::Call& call);

// Of the records that start in the first `size` bytes of the data, which must have more.
Survey survey_head(const sdk::Call& call, const Layout& layout, size_t size);

// Changes the layout's quoting if the detected one fails further down and another fits every row.
Survey survey(const sdk::Call& call, Layout& layout, size_t piece_size);

} // namespace assay::csv
