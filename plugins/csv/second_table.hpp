// A second table below or beside the first would have its cells taken for the first one's.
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
  // The first row that only may start one, or does so below a header that the user named.
  std::optional<size_t> doubted() const { return doubted_; }

private:
  bool starts_table(size_t offset);

  std::string_view bytes_;
  const Layout& layout_;
  Tokenizer tokenizer_;
  Record record_;
  bool follows_blank_ = false;
  std::optional<size_t> found_;
  std::optional<size_t> doubted_;
};

void report_second_table(const sdk::Call& call, size_t offset, uint32_t severity);

// Reports a table that plainly stands beside the first. True if there is none.
bool check_stands_alone(const sdk::Call& call, const Layout& layout, uint32_t severity);

// Warns of what may make the rows other than they seem: no header, or more than one table.
// `doubted` is as a watch gives it, or SIZE_MAX.
void report_table_doubts(const sdk::Call& call, const Layout& layout, size_t doubted);

} // namespace assay::csv
