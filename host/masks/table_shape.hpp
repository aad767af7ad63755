// Masked names that stand above or among a table's cells, and the columns that they hide.
#pragma once

#include "masks/looks.hpp"

#include <assay/source.h>

#include <functional>
#include <span>

namespace assay {

struct TableShape {
  // Yields these rising columns. An exception from the listener ends it.
  using Scan = std::function<void(const std::vector<uint32_t>& columns,
                                  const std::function<void(const assay_batch&)>& accept)>;

  struct Column {
    std::string label{};        // the masked name that hides it, if it has one
    bool name_is_value = false; // the header's cell is itself a masked value
    bool lists_labels = false;  // as a `channel` does, so a label in it is no sign of a header
  };

  TableShape(const Mask& rules, std::vector<std::string> written);

  // Takes a plugin's facts, once it has named the table's columns.
  void read_labels_above(const Json& facts, uint32_t table);
  // For a sheet or the like, where a header is only a row: a table on its side, and details such as
  // "Email:,...". It reads the first rows, which must come in order.
  void read_as_grid(const Scan& scan);
  // For a column of names beside a column of values. If there are such, it reads all rows, on any
  // number of threads.
  void read_pairs(const Scan& scan);

  bool hides(size_t column) const {
    return !columns[column].label.empty() || mask.hides(names[column]);
  }

  const Mask& mask;
  std::vector<std::string> names;
  std::vector<Column> columns;
  bool is_grid = false;
  // Up to two columns whose cells have figures, which those of a header would not.
  std::vector<uint32_t> witnesses;
};

// Finds, in the names of a table's columns, a name and a value that its rows may pair.
class PairColumns {
public:
  PairColumns(const Mask& mask, const std::vector<std::string>& names);

  // Rising. Empty if the table has no such pair.
  const std::vector<uint32_t>& columns() const { return columns_; }
  // Takes a row's cells in `columns()`, and calls `hide` with a column and its label.
  void add(std::span<const std::string_view> cells,
           const std::function<void(uint32_t, std::string_view)>& hide) const;

private:
  const Mask& mask_;
  std::vector<uint32_t> columns_;
  std::vector<Role> roles_;
};

// Puts one row of a batch in `cells`, which has a place for each of its columns.
inline void take_row(const assay_batch& batch, uint64_t row, std::vector<std::string_view>& cells) {
  for (size_t slot = 0; slot < cells.size(); ++slot) {
    const assay_cell& cell = batch.columns[slot][row];
    cells[slot] = cell.kind == ASSAY_CELL_NULL ? "" : std::string_view(cell.data, cell.size);
  }
}

} // namespace assay
