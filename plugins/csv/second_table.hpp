// A second table below the first would have its cells under the first one's column names.
#pragma once

#include "csv/rows.hpp"

namespace assay::csv {

// Sees the records of one range in order.
class SecondTableWatch {
public:
  SecondTableWatch(std::string_view bytes, const Layout& layout, size_t begin);

  // True from the row on that starts another table.
  template <typename Row> bool has_met_one(const Row& row, bool is_blank) {
    if (follows_blank_ && !is_blank && !found_ && starts_table(row.begin)) {
      found_ = row.begin;
    }
    follows_blank_ = is_blank;
    return found_.has_value();
  }

  std::optional<size_t> found() const { return found_; }

private:
  bool starts_table(size_t offset);

  std::string_view bytes_;
  const Layout& layout_;
  Tokenizer tokenizer_;
  Record record_;
  bool follows_blank_ = false;
  std::optional<size_t> found_;
};

void report_second_table(const sdk::Call& call, size_t offset, uint32_t severity);

} // namespace assay::csv
