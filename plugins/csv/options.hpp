#pragma once

#include <assay/plugin.hpp>

namespace assay::csv {

enum class Totals { unsaid, keep, skip };

// What the user has said about how to read a file. The rest is detected.
struct Options {
  // Throws if an option makes no sense.
  explicit Options(const sdk::Call& call);

  std::optional<char> delimiter;
  std::optional<char> quote;
  std::optional<uint64_t> header_line; // 0: there is no header
  char usual_delimiter = ',';          // by the file's extension
  Totals totals = Totals::unsaid;
  // A short row's cells may have slipped into other columns, so a host that masks leaves it out.
  bool whole_rows = false;
  // For a contract: cells keep their padding, and a row with no values is a row.
  bool as_written = false;
};

// For messages, such as "semicolon". Empty unless it is one of those that are detected.
std::string_view delimiter_name(char delimiter);

} // namespace assay::csv
