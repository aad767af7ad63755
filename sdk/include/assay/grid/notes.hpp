// What is wrong or worth knowing about a grid, each kind with a count and its first place.
#pragma once

#include <assay/plugin.hpp>

#include <array>
#include <compare>

namespace assay::grid {

enum class Note : uint8_t {
  // These refuse the table.
  table_beside,
  table_below,
  bad_address,
  out_of_order,
  bad_string_index,
  // An error in a check. A source delivers the cell as text, and warns.
  bad_value,
  // These are warnings.
  bad_style,
  unstored_formula,
  title,
  merged_header,
  footer,
  units,
  second_header,
  comment,
  blank_row,
  repeated_header,
  header_is_data,
  possible_table_beside,
  possible_table_below,
  unnamed_column,
  merged_cells,
  hidden_rows,
  total_kept,
  total_skipped,
  outside_calendar,
  false_leap_day,
};

struct Place {
  auto operator<=>(const Place&) const = default;

  uint64_t row = 0; // a row's `place`
  uint32_t column = 0;
};

// Where findings go, and how they are named.
struct Site {
  // Reports a finding whose code lacks the format's name.
  void report(uint32_t severity, sdk::Finding finding, Place place) const;

  sdk::Call call;
  std::string_view format;
  // Places on a sheet are its row numbers. With none, they are byte offsets.
  std::optional<std::string_view> sheet{};
};

class Notes {
public:
  void add(Note note, Place at, uint64_t count = 1);
  void add(const Notes& other);
  void forget(Note note) { tallies_[static_cast<size_t>(note)] = {}; }

  // Whether no table can be made.
  bool refuse() const;
  // A source that meets a second table leaves the file unchecked. To a check, a reader or a
  // contract, what would be lost is an error.
  enum class Rigour : uint8_t { lenient, strict };
  // Warnings are left out if the notes refuse the table.
  void report(const Site& site, Rigour rigour) const;

private:
  struct Tally {
    uint64_t count = 0;
    Place first;
  };

  std::array<Tally, static_cast<size_t>(Note::false_leap_day) + 1> tallies_{};
};

} // namespace assay::grid
