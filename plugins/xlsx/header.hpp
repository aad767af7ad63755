// Where a sheet's table starts, and what its columns are called.
#pragma once

#include "xlsx/sample.hpp"

namespace assay::xlsx {

// Rows `first` to `last` hold the names. There is more than one only for groups of columns.
struct Header {
  uint32_t first = 0;
  uint32_t last = 0; // 0 if there is no header
  // A later row that may as well be the header.
  uint32_t rival = 0;
  bool looks_like_data = false;
  bool is_given = false; // by an option
  bool has_unmerged_groups = false;
  uint32_t units = 0; // the row of units below the names
};

Header find_header(std::span<const SampleRow> sample, std::span<const Area> merges);

// A name may be empty.
std::vector<std::string> column_names(const Header& header, std::span<const SampleRow> sample,
                                      std::span<const uint32_t> columns,
                                      std::span<const Area> merges);

} // namespace assay::xlsx
