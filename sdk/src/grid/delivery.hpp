// Turns a sheet's blocks into batches of the columns asked for.
#pragma once

#include "merged_labels.hpp"

#include <assay/grid/row_sorter.hpp>

#include <mutex>

namespace assay::grid {

class Delivery {
public:
  Delivery(const Workbook& workbook, const SheetTable& table, std::span<const Area> merges,
           std::span<const uint32_t> columns, const assay_batch_sink& sink);

  // Blocks may come on several threads at once. `above` is the last row of those before this one.
  void deliver(const Block& block, uint64_t part, uint32_t above);

  MergedLabels labels;
  Notes notes;

private:
  static constexpr uint32_t not_asked = UINT32_MAX;

  bool is_data(const SheetRow& row, Cells cells, RowSorter& sorter) const;
  void add(uint32_t row, Cells cells, sdk::BatchWriter& batch, Notes& found) const;

  const Workbook& workbook_;
  const SheetTable& table_;
  const assay_batch_sink& sink_;
  size_t width_;
  // With no header, the sheet is read as it stands.
  bool drops_padding_ = table_.layout.header_row > 0;
  std::vector<uint32_t> slots_; // by the sheet's column
  std::mutex mutex_;
};

} // namespace assay::grid
