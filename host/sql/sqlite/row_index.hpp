// Finding the rows of a loaded table by their values.
#pragma once

#include "sql/sqlite/connection.hpp"
#include "tables/table.hpp"

namespace assay::sql {

// A hash index that finds every row that SQL may call equal to a key, and perhaps a few more.
class RowIndex {
public:
  struct Part {
    const tables::Column* column;
    bool is_binary; // else the collation may ignore letter case, or spaces at the end
    // If not, text that spells a number counts as that number, as `zip = 73301` needs.
    bool compares_text = false;

    auto operator<=>(const Part&) const = default;
  };

  RowIndex(Connection& connection, std::vector<Part> parts);

  // `key` has a value for each part. The rows are in the file's order.
  std::span<const uint32_t> find(const std::vector<Value>& key);

private:
  uint32_t hash(const Value& value, const Part& part);

  std::vector<Part> parts_;
  Statement to_number_;
  uint32_t bucket_mask_;
  std::vector<uint32_t> starts_; // of each bucket in `rows_`
  std::vector<uint32_t> rows_;
};

} // namespace assay::sql
