#include "sql/sqlite/row_orders.hpp"

#include "base/digest.hpp"

#include <boost/sort/pdqsort/pdqsort.hpp>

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

// A number that never falls where values rise, and so settles most comparisons.
uint64_t rough_rank(const Value& value) {
  if (value.is_number()) {
    constexpr uint64_t sign = uint64_t{1} << 63U;
    const auto bits = std::bit_cast<uint64_t>(value.number() + 0.0); // -0.0 equals 0.0
    return uint64_t{1} << 62U | ((bits & sign) != 0 ? ~bits : bits | sign) >> 2U;
  }
  uint64_t bytes = 0;
  std::memcpy(&bytes, value.text.empty() ? "" : value.text.data(),
              std::min(sizeof bytes, value.text.size()));
  const uint64_t kind = value.is_null() ? 0 : value.kind == Value::Kind::text ? 2 : 3;
  return kind << 62U | __builtin_bswap64(bytes) >> 2U;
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

// Replaces each code by its rank among them all, and returns a number above every rank.
size_t rank_codes(const SortKey& key, std::vector<uint32_t>& codes) {
  const tables::Column& column = *key.column;
  std::vector<uint32_t> ranks(column.entry_count());
  for (const uint32_t code : codes) {
    ranks[code] = 1;
  }
  using Entry = std::pair<uint64_t, uint32_t>;
  std::vector<Entry> entries;
  entries.reserve(std::min(ranks.size(), codes.size()));
  for (uint32_t code = 0; code < ranks.size(); ++code) {
    if (ranks[code] != 0) {
      entries.emplace_back(rough_rank(column.entry(code)), code);
    }
  }
  boost::sort::pdqsort_branchless(
      entries.begin(), entries.end(),
      [](const Entry& left, const Entry& right) { return left.first < right.first; });
  const auto is_less = [&](const Entry& left, const Entry& right) {
    return comes_before(column.entry(left.second), column.entry(right.second));
  };
  uint32_t rank = 0;
  for (auto first = entries.begin(); first != entries.end();) {
    const auto last = std::find_if(first, entries.end(),
                                   [&](const Entry& other) { return other.first != first->first; });
    std::sort(first, last, is_less);
    for (; first != last; ++first) {
      ranks[first->second] = key.descending ? entries.size() - 1 - rank : rank;
      rank += first + 1 == last || is_less(first[0], first[1]) ? 1 : 0;
    }
  }
  for (uint32_t& code : codes) {
    code = ranks[code];
  }
  return entries.size();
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
    key.column->with_codes([&](auto codes) {
      std::ranges::transform(rows, scratch.begin(), [&](size_t row) { return codes[row]; });
    });
    const size_t rank_count = rank_codes(key, scratch);
    const Buckets places(scratch, rank_count);
    std::ranges::transform(places.all(), scratch.begin(), [&](size_t at) { return rows[at]; });
    rows.swap(scratch);
  }
  return rows;
}

// Any bound gives a true start. One from rows spread over the table gives a short one.
Rows first_sorted_rows(const Rows& rows, const std::vector<SortKey>& keys) {
  constexpr size_t step = 256;
  constexpr size_t steps_in_start = 4;
  if (rows.size() < 16 * steps_in_start * step) {
    return {};
  }
  const tables::Column& column = *keys.front().column;
  const uint64_t flip = keys.front().descending ? UINT64_MAX : 0;
  std::vector<uint64_t> spread;
  for (size_t at = 0; at < rows.size(); at += step) {
    spread.push_back(rough_rank(column.at(rows[at])) ^ flip);
  }
  std::ranges::nth_element(spread, spread.begin() + steps_in_start);
  std::vector<uint8_t> is_early(column.entry_count());
  for (uint32_t code = 0; code < is_early.size(); ++code) {
    is_early[code] = (rough_rank(column.entry(code)) ^ flip) <= spread[steps_in_start] ? 1 : 0;
  }
  Rows early;
  column.with_codes([&](auto codes) {
    std::ranges::copy_if(rows, std::back_inserter(early),
                         [&](size_t row) { return is_early[codes[row]] != 0; });
  });
  return early.size() * 4 > rows.size() ? Rows{} : sorted_rows(std::move(early), keys);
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
  // Ids are often sought in their order, so neighbours get neighbouring buckets.
  constexpr int64_t run = 64;
  const int64_t step =
      tables::is_whole(number) && std::abs(number) < 1e15 ? static_cast<int64_t>(number) % run : 0;
  number = number - static_cast<double>(step) + 0.0; // -0.0 equals 0.0
  return quick_hash({reinterpret_cast<const char*>(&number), sizeof number}) + step;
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
