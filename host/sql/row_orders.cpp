#include "sql/row_orders.hpp"

#include "base/digest.hpp"

#include <algorithm>
#include <numeric>

namespace assay::sql {
namespace {

bool comes_before(const Value& left, const Value& right) {
  if (left.is_number() && right.is_number()) {
    const auto exact = [](const Value& value) -> long double {
      return value.kind == Value::Kind::integer ? static_cast<long double>(value.integer)
                                                : value.real;
    };
    return exact(left) < exact(right);
  }
  return left.kind != right.kind ? left.kind < right.kind : left.text < right.text;
}

// The first bytes of a text as a number, which settles most comparisons without a look at it.
uint64_t leading_bytes(const Value& value) {
  uint64_t bytes = 0;
  std::memcpy(&bytes, value.text.empty() ? "" : value.text.data(),
              std::min(sizeof bytes, value.text.size()));
  return __builtin_bswap64(bytes);
}

std::vector<uint32_t> ranks_of_entries(const SortKey& key) {
  const tables::Column& column = *key.column;
  std::vector<std::pair<uint64_t, uint32_t>> entries(column.entry_count());
  for (uint32_t code = 0; code < entries.size(); ++code) {
    entries[code] = {leading_bytes(column.entry(code)), code};
  }
  const auto is_less = [&](const auto& left, const auto& right) {
    return left.first != right.first
               ? left.first < right.first
               : comes_before(column.entry(left.second), column.entry(right.second));
  };
  std::ranges::sort(entries, is_less);
  std::vector<uint32_t> ranks(entries.size());
  for (uint32_t place = 0, rank = 0; place < entries.size(); ++place) {
    rank += place > 0 && is_less(entries[place - 1], entries[place]) ? 1 : 0;
    ranks[entries[place].second] = key.descending ? column.entry_count() - 1 - rank : rank;
  }
  return ranks;
}

uint32_t mixed(uint32_t so_far, uint64_t hash) {
  constexpr uint32_t odd = 0x9E3779B1;
  return so_far * odd + static_cast<uint32_t>(hash);
}

uint64_t bucket_count(const std::vector<RowIndex::Part>& parts) {
  uint64_t count = 1;
  for (const RowIndex::Part& part : parts) {
    count = std::min(count * part.column->entry_count(), part.column->rows());
  }
  return std::bit_ceil(std::min<uint64_t>(2 * count + 1, uint64_t{1} << 31U));
}

} // namespace

Buckets::Buckets(const std::vector<uint32_t>& bucket_of, size_t count)
    : starts_(count + 2), rows_(bucket_of.size()) {
  for (const size_t bucket : bucket_of) {
    ++starts_[bucket + 2];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (uint32_t row = 0; const size_t bucket : bucket_of) {
    rows_[starts_[bucket + 1]++] = row++;
  }
}

Rows sorted_rows(Rows rows, const std::vector<SortKey>& keys) {
  std::vector<uint32_t> scratch(rows.size());
  for (size_t left = keys.size(); left > 0; --left) {
    const SortKey& key = keys[left - 1];
    const std::vector<uint32_t> ranks = ranks_of_entries(key);
    key.column->with_codes([&](auto codes) {
      std::ranges::transform(rows, scratch.begin(), [&](size_t row) { return ranks[codes[row]]; });
    });
    const Buckets places(scratch, ranks.size());
    std::ranges::transform(places.all(), scratch.begin(), [&](size_t at) { return rows[at]; });
    rows.swap(scratch);
  }
  return rows;
}

RowIndex::RowIndex(Connection& connection, std::vector<Part> parts)
    : parts_(std::move(parts)), to_number_(connection.prepare("SELECT CAST(? AS REAL)")),
      bucket_mask_(bucket_count(parts_) - 1), buckets_(buckets_of_rows(), bucket_mask_ + 1) {}

uint64_t RowIndex::hash(const Value& value, bool compares_text) {
  double number = value.number();
  if (!value.is_number()) {
    const std::string_view text = value.text;
    if (compares_text || text.find_first_not_of("0123456789+-.eE \t\n\v\f\r") != text.npos ||
        text.find_first_of("0123456789") == text.npos ||
        text.find('-', text.find_first_of("0123456789")) < text.find_first_of("eE")) {
      return quick_hash(text);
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

std::vector<uint32_t> RowIndex::buckets_of_rows() {
  std::vector<uint32_t> buckets(parts_.front().column->rows());
  for (const Part& part : parts_) {
    std::vector<uint32_t> hashes(part.column->entry_count());
    for (uint32_t code = 0; code < hashes.size(); ++code) {
      hashes[code] = static_cast<uint32_t>(hash(part.column->entry(code), part.compares_text));
    }
    part.column->with_codes([&](auto codes) {
      for (size_t row = 0; row < buckets.size(); ++row) {
        buckets[row] = mixed(buckets[row], hashes[codes[row]]) & bucket_mask_;
      }
    });
  }
  return buckets;
}

std::span<const uint32_t> RowIndex::find(const std::vector<Value>& key) {
  uint32_t bucket = 0;
  for (size_t index = 0; index < parts_.size(); ++index) {
    bucket = mixed(bucket, hash(key[index], parts_[index].compares_text)) & bucket_mask_;
  }
  return buckets_[bucket];
}

} // namespace assay::sql
