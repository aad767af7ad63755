// Holds the batches of one table to the fields of a Table Schema.
#pragma once

#include "contracts/key_set.hpp"
#include "contracts/row_violations.hpp"

namespace assay::contracts {

// A field, and where its cells are.
struct BoundField {
  const SchemaField* field;
  uint32_t column;
  bool shows_values = false;
};

// The demands that a cell fails, where NULL is no text.
std::vector<const Demand*> failures_of(const SchemaField& field, assay_cell cell);
// Appends the cell's part of a key. False if it is missing or does not fit its type.
bool append_key(const SchemaField& field, assay_cell cell, bool is_untyped, Meaning& meaning,
                std::string& key);
// Empty unless a finding may quote it.
std::string_view shown_text(const BoundField& bound, const assay_cell& cell);

// Any thread may use it.
class RowJudge {
public:
  // `columns` are those of the scan, and hold each bound field's.
  RowJudge(const TableFile& file, std::vector<uint32_t> columns)
      : file_(file), columns_(std::move(columns)) {}

  const assay_cell* cells(const assay_batch& batch, const BoundField& bound) const;
  void check_cells(const assay_batch& batch, const std::vector<BoundField>& fields,
                   RowViolations& faults) const;
  void check_blank_rows(const assay_batch& batch, const Demand& demand,
                        RowViolations& faults) const;
  // A row has no key if one of these cells is missing or does not fit its type.
  void add_keys(const assay_batch& batch, const std::vector<BoundField>& fields,
                KeySet& keys) const;

private:
  uint32_t shift_of(const assay_cell& cell, uint64_t place) const;

  const TableFile& file_;
  std::vector<uint32_t> columns_;
};

} // namespace assay::contracts
