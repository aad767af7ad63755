// A second table below or beside the first would have its cells taken for the first one's.
#pragma once

#include "xlsx/table.hpp"

namespace assay::xlsx {

// Sees a sheet's rows in order, and notices the headers that follow a blank row.
class SecondTableWatch {
public:
  // Whether `add` wants the row.
  bool wants(std::span<const Cell> cells, bool follows_blank) {
    if (follows_blank) {
      judge();
    }
    return !run_.empty() || (follows_blank && cells[0].kind == Kind::text &&
                             plain_.size() <= common::header_sample_rows);
  }
  void add(SampleRow row);

  // Sets the table's `second_table` and `table_beside`, or notes a doubt. `rows` are its first,
  // from the header's last on.
  void conclude(Table& table, std::span<const SampleRow> rows);

private:
  void judge();

  std::vector<SampleRow> run_;
  std::vector<SampleRow> plain_;
  std::vector<SampleRow> possible_;
};

// Reports a table that is plainly another. True if there is none.
bool check_stands_alone(const sdk::Call& call, const Table& table, std::string_view sheet);

} // namespace assay::xlsx
