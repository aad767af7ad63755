// A text or date in cells that are merged downwards belongs to each of their rows. A number does
// not, as sums would count it several times.
#pragma once

#include "sheet_table.hpp"

#include <assay/text_store.hpp>

#include <map>

namespace assay::grid {

class MergedLabels {
public:
  void add(const Area& merge);

  bool empty() const { return columns_.empty(); }
  // Must have seen every block before `filled` is called.
  void collect(const Block& block, const SharedStrings& strings);
  // The row's cells with those that it inherits, in no order.
  std::vector<Cell> filled(uint32_t row, Cells cells) const;

private:
  struct Label {
    uint32_t last_row = 0;
    std::optional<Cell> cell{};
  };

  std::map<uint32_t, std::map<uint32_t, Label>> columns_; // by column, then by first row
  sdk::TextStore texts_;
};

} // namespace assay::grid
