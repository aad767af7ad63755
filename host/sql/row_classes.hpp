// Rows that a statement cannot tell apart.
#pragma once

#include "sql/row_orders.hpp"

namespace assay::sql {

// Classes are numbered from 1 as they first appear. Rows that the statement leaves out have 0.
struct Classes {
  // All rows start in one.
  explicit Classes(size_t rows) : of_row(rows, 1), first_rows(2) {}

  Rows rows_left() const;
  // For each value of the column, the first row that has it and is not left out.
  Rows one_row_of_each(const tables::Column& column) const;
  // Leaves out each row whose value in the column is none of these rows'. Only before any split.
  void keep_alike(const tables::Column& column, const Rows& kept);
  // Returns false as soon as there are more than `limit`.
  bool split_by(const tables::Column& column, size_t limit);
  // For each class that has a value in the column, the first row with its least or its greatest.
  Rows extreme_rows(const SortKey& key) const;

  std::vector<uint32_t> of_row;
  Rows first_rows; // by class; that of 0 means nothing
};

} // namespace assay::sql
