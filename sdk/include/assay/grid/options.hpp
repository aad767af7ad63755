// What the user has said about where a grid's table is. The rest is found from its rows.
#pragma once

#include <assay/plugin.hpp>

namespace assay::grid {

enum class Totals : uint8_t { unsaid, keep, skip };

// Rows and columns count from 1. The `range` option is resolved into these fields.
struct Options {
  static constexpr uint32_t no_limit = UINT32_MAX;

  // Throws std::invalid_argument if an option makes no sense.
  static Options of(const sdk::Call& call);

  bool is_headless() const { return header_row == 0U; }
  bool has_all_columns() const { return first_column == 1 && last_column == no_limit; }

  std::optional<uint64_t> header_row{}; // 0: there is no header
  uint64_t data_row = 0;                // the rows between the header and this one are skipped
  uint32_t last_row = no_limit;
  uint32_t first_column = 1;
  uint32_t last_column = no_limit;
  // A row that starts with this is skipped; empty if none is. Unset, "# " marks a remark.
  std::optional<std::string_view> comment{};
  Totals totals = Totals::unsaid;
  // For a contract: cells keep their padding, and a row with no values is a row.
  bool as_written = false;
};

} // namespace assay::grid
