#include "tables/table.hpp"

#include <algorithm>

namespace assay::tables {

Column::Column(ColumnInfo info, uint64_t rows, const char* block)
    : info_(std::move(info)), rows_(rows), codes_(block + info_.layout.codes_at),
      kinds_(reinterpret_cast<const Value::Kind*>(block + info_.layout.kinds_at)),
      words_(reinterpret_cast<const uint64_t*>(block + info_.layout.words_at)), text_(block) {}

Table::Table(const LoadedTable& table) : rows_(table.rows) {
  for (const Block& block : table.blocks) {
    blocks_.emplace_back(*block.file, os::status_of(*block.file).size);
  }
  for (const ColumnInfo& column : table.columns) {
    columns_.emplace_back(column, rows_, blocks_.at(column.layout.block).data());
  }
  if (const auto& places = table.places) {
    places_ = {reinterpret_cast<const uint64_t*>(blocks_.at(places->block).data() + places->at),
               rows_};
  }
}

const Column* Table::column(uint32_t index) const {
  const auto found = std::ranges::lower_bound(
      columns_, index, {}, [](const Column& column) { return column.info().index; });
  return found == columns_.end() || found->info().index != index ? nullptr : &*found;
}

} // namespace assay::tables
