// Finding and ordering the rows of a loaded table.
#pragma once

#include "sql/sqlite/connection.hpp"
#include "tables/table.hpp"

namespace assay::sql {

using Rows = std::vector<uint32_t>;

// Rows by bucket, and in their given order within each.
class Buckets {
public:
  // `bucket_of` has an entry, below `count`, for each row.
  Buckets(const std::vector<uint32_t>& bucket_of, size_t count);

  std::span<const uint32_t> operator[](size_t bucket) const {
    return std::span(rows_).subspan(starts_[bucket], starts_[bucket + 1] - starts_[bucket]);
  }
  const Rows& all() const { return rows_; }

private:
  std::vector<uint32_t> starts_;
  Rows rows_;
};

struct SortKey {
  const tables::Column* column;
  bool descending;
};

// In SQL's order. Equal rows keep theirs.
Rows sorted_rows(Rows rows, const std::vector<SortKey>& keys);
// A start of what `sorted_rows` gives, for a statement that may want no more. Empty if it would
// save little.
Rows first_sorted_rows(const Rows& rows, const std::vector<SortKey>& keys);

// A hash index that finds every row that SQL may call equal to a key, and perhaps a few more.
class RowIndex {
public:
  struct Part {
    const tables::Column* column;
    // If not, text that spells a number counts as that number, as `zip = 73301` needs.
    bool compares_text;

    auto operator<=>(const Part&) const = default;
  };

  RowIndex(Connection& connection, std::vector<Part> parts);

  // `key` has a value for each part.
  std::span<const uint32_t> find(const std::vector<Value>& key);

private:
  uint64_t hash(const Value& value, bool compares_text);
  std::vector<uint32_t> buckets_of_rows();

  std::vector<Part> parts_;
  Statement to_number_;
  uint64_t bucket_mask_;
  Buckets buckets_;
};

} // namespace assay::sql
