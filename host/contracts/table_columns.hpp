// Finds the column of each field. Worker side.
#pragma once

#include "contracts/binding.hpp"
#include "contracts/row_judge.hpp"

namespace assay::contracts {

// One table of an open file.
struct OpenTable {
  OpenTable(TableFile& open_file, uint32_t table_index)
      : file(open_file), index(table_index), columns(file.columns(index)) {
    for (const tables::ColumnName& column : columns) {
      names.push_back(column.name);
    }
  }

  TableFile& file;
  uint32_t index;
  std::vector<tables::ColumnName> columns;
  std::vector<std::string> names;
};

// Whether the schema is a caller's, which may not test what is masked.
bool guards_masks(const JobContext& context, const Binding& binding);

// Throws a refusal if the field would test a masked column and may not.
BoundField bind_field(const JobContext& context, const Binding& binding, const OpenTable& table,
                      const SchemaField& field, uint32_t column);

// Throws a refusal if the column's mask hides a part of one of these cells.
void refuse_masked_parts(const JobContext& context, std::span<const assay_cell> cells,
                         const SchemaField& field, const ColumnMask& column);

// The fields that have a column. Adds a finding for what is missing, extra or out of order.
std::vector<BoundField> bind_fields(const JobContext& context, const Binding& binding,
                                    const TableSchema& schema, const OpenTable& table,
                                    std::vector<Placed>& findings);

} // namespace assay::contracts
