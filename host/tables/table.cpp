#include "tables/table.hpp"

#include <algorithm>

namespace assay::tables {

Column::Column(const Json& layout, const char* block)
    : name_(layout["name"].text()), type_(type_named(layout["type"].text())),
      masked_(layout["masked"].is_true()), rows_(layout["rows"].count()),
      null_count_(layout["null_count"].count()), distinct_count_(layout["distinct_count"].count()),
      kinds_held_(layout["kinds_held"].count()), entry_count_(layout["entry_count"].count()),
      codes_(block + layout["codes_at"].count()),
      kinds_(reinterpret_cast<const Value::Kind*>(block + layout["kinds_at"].count())),
      words_(reinterpret_cast<const uint64_t*>(block + layout["words_at"].count())), text_(block) {}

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

Table::Table(const Json& attached, const std::vector<os::Descriptor>& files)
    : rows_(attached["rows"].count()) {
  for (const Json& position : attached["blocks"].items()) {
    const os::Descriptor& file = files.at(position.count());
    blocks_.emplace_back(file, os::status_of(file).size);
  }
  const auto block_of = [&](const Json& part) { return blocks_.at(part["block"].count()).data(); };
  for (const Json& layout : attached["columns"].items()) {
    indexes_.push_back(layout["index"].count());
    columns_.emplace_back(layout, block_of(layout));
  }
  if (const Json& places = attached["places"]; !places.is_null()) {
    places_ = {reinterpret_cast<const uint64_t*>(block_of(places) + places["at"].count()), rows_};
  }
}

const Column* Table::column(uint32_t index) const {
  const auto found = std::lower_bound(indexes_.begin(), indexes_.end(), index);
  return found == indexes_.end() || *found != index ? nullptr : &columns_[found - indexes_.begin()];
}

} // namespace assay::tables
