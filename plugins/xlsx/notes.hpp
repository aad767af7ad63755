// What is wrong or worth knowing about a sheet, each kind with a count and its first cell.
#pragma once

#include "xlsx/cells.hpp"

namespace assay::xlsx {

enum class Note : uint8_t {
  bad_address,
  out_of_order,
  bad_string_index,
  bad_value,
  bad_style,
  unstored_formula,
  title,
  footer,
  units,
  repeated_header,
  header_is_data,
  side_by_side,
  second_table,
  unnamed_column,
  merged_header,
  merged_cells,
  hidden_rows,
  total_kept,
  total_skipped,
  duration,
  outside_calendar,
  false_leap_day,
};

class Notes {
public:
  void add(Note note, Address at) { merge(note, {1, at}); }
  void add(const Notes& other);

  // Whether cells cannot be placed or are lost, so that no table can be made.
  bool has_damage() const;
  // A validator calls a malformed value an error; a source delivers it as text, and warns.
  enum class Reader : uint8_t { validator, source };
  void report(const sdk::Call& call, std::string_view sheet, Reader reader) const;

private:
  struct Tally {
    uint64_t count = 0;
    Address first;
  };

  void merge(Note note, Tally more);

  std::array<Tally, static_cast<size_t>(Note::false_leap_day) + 1> tallies_{};
};

} // namespace assay::xlsx
