#include "tables/table.hpp"

#include <algorithm>

namespace assay::tables {

Column::Column(ColumnInfo info, uint64_t rows, const char* block)
    : info_(std::move(info)), rows_(rows), codes_(block + info_.layout.codes_at),
      kinds_(reinterpret_cast<const Value::Kind*>(block + info_.layout.kinds_at)),
      words_(reinterpret_cast<const uint64_t*>(block + info_.layout.words_at)), text_(block) {}

void Column::fetch_ahead(std::span<const uint32_t> rows, Depth depth) const {
  with_codes([&](auto codes) {
    for (const uint32_t row : rows) {
      if (depth == Depth::code) {
        __builtin_prefetch(&codes[row]);
      } else if (depth == Depth::entry) {
        __builtin_prefetch(&kinds_[codes[row]]);
        __builtin_prefetch(&words_[codes[row]]);
      } else if (kinds_[codes[row]] == Value::Kind::text) {
        __builtin_prefetch(text_ + words_[codes[row]]);
      }
      // Or GCC takes the loop for one with no effect.
      asm volatile("");
    }
  });
}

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
