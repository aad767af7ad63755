#pragma once

#include <assay/grid/options.hpp>

namespace assay::csv {

// What the user has said about how to read a file. The rest is detected.
struct Options : grid::Options {
  // Throws if an option makes no sense.
  explicit Options(const sdk::Call& call);

  std::optional<char> delimiter;
  std::optional<char> quote;
  char usual_delimiter = ','; // by the file's extension
  // A short row's cells may have slipped into other columns, so a host that masks leaves it out.
  bool whole_rows = false;
};

// For messages, such as "semicolon". Empty unless it is one of those that are detected.
std::string_view delimiter_name(char delimiter);

} // namespace assay::csv
