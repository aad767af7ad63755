#include "sql/sqlite/row_index.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <numeric>

namespace assay::sql {
namespace {

uint32_t mixed(uint32_t so_far, uint32_t hash) {
  constexpr uint32_t odd = 0x9E3779B1;
  return so_far * odd + hash;
}

bool may_spell_number(std::string_view text) {
  const size_t digit = text.find_first_of("0123456789");
  return digit != text.npos && text.find_first_not_of("0123456789+-.eE \t\n\v\f\r") == text.npos &&
         text.find('-', digit) >= text.find_first_of("eE");
}

} // namespace

RowIndex::RowIndex(Connection& connection, std::vector<Part> parts)
    : parts_(std::move(parts)), to_number_(connection.prepare("SELECT CAST(? AS REAL)")),
      rows_(parts_.front().column->rows()) {
  bucket_mask_ = std::bit_ceil(std::min<uint64_t>(rows_.size() + 1, uint64_t{1} << 31U)) - 1;
  std::vector<uint32_t> buckets(rows_.size());
  for (const Part& part : parts_) {
    std::vector<uint32_t> hashes(part.column->entry_count());
    for (uint32_t code = 0; code < hashes.size(); ++code) {
      hashes[code] = hash(part.column->entry(code), part);
    }
    for (size_t row = 0; row < buckets.size(); ++row) {
      buckets[row] = mixed(buckets[row], hashes[part.column->code(row)]) & bucket_mask_;
    }
  }
  starts_.resize(size_t{bucket_mask_} + 3);
  for (const size_t bucket : buckets) {
    ++starts_[bucket + 2];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (uint32_t row = 0; const size_t bucket : buckets) {
    rows_[starts_[bucket + 1]++] = row++;
  }
}

uint32_t RowIndex::hash(const Value& value, const Part& part) {
  double number = value.number();
  if (!value.is_number()) {
    const std::string_view text = value.text;
    if (part.compares_text || !may_spell_number(text)) {
      return part.is_binary ? quick_hash(text) : quick_hash(ascii_lower(trim(text)));
    }
    // SQLite's own conversion, which need not round as the C library's does.
    sqlite3_reset(to_number_.handle());
    sqlite3_bind_text64(to_number_.handle(), 1, text.data(), text.size(), SQLITE_STATIC,
                        SQLITE_UTF8);
    to_number_.step();
    number = to_number_[0].real;
  }
  number += 0.0; // -0.0 equals 0.0
  return quick_hash({reinterpret_cast<const char*>(&number), sizeof number});
}

std::span<const uint32_t> RowIndex::find(const std::vector<Value>& key) {
  uint32_t bucket = 0;
  for (size_t index = 0; index < parts_.size(); ++index) {
    bucket = mixed(bucket, hash(key[index], parts_[index])) & bucket_mask_;
  }
  return std::span(rows_).subspan(starts_[bucket], starts_[bucket + 1] - starts_[bucket]);
}

} // namespace assay::sql
