// The table on a sheet. Its width and its merged cells are known only at the sheet's end, so all of
// it is read before the first row is delivered.
#pragma once

#include "kept_row.hpp"

#include <assay/grid/workbook.hpp>

#include <deque>

namespace assay::grid {

struct SheetTable {
  // Whether a row lies between the header and the footer.
  bool holds(uint32_t row) const {
    return row > layout.header_row && row >= options.data_row && row <= options.last_row &&
           row < layout.footer;
  }

  Options options;
  Layout layout;
  std::vector<uint32_t> columns; // the sheet's that have a name or a value
  std::vector<std::string> names;
  uint32_t last_filled_row = 0;
};

// Watches a sheet's rows go by, and keeps only what the table's shape depends on.
class SheetSurvey {
public:
  SheetSurvey(const Workbook& workbook, const Options& options)
      : workbook_(workbook), options_(options) {}

  void add(const SharedBlock& block);
  // Nothing is returned after a finding.
  std::optional<SheetTable> finish(const Site& site, size_t sheet, std::span<const Area> merges);

private:
  using KeptRows = std::vector<KeptRow>;

  template <typename Visit> void for_each_row(const Block& block, Visit visit) const;
  void keep_if_near_top(const SheetRow& row, Cells cells);
  void watch_for_header(const SheetRow& row, Cells cells);
  void end_run();
  KeptRows tail() const;
  std::vector<uint32_t> columns_from(uint64_t row) const;

  const Workbook& workbook_;
  Options options_;
  KeptRows head_;
  size_t kept_from_start_ = 0;          // the head's rows from the one that the options name
  std::deque<SharedBlock> last_blocks_; // the last two with rows of the table
  KeptRows run_;                        // since a blank row
  std::vector<KeptRows> plain_runs_;    // those that start with a header
  std::vector<KeptRows> possible_runs_;
  std::vector<uint32_t> last_rows_; // by column: the last row that has a value in it
  uint32_t last_row_ = 0;
};

} // namespace assay::grid
