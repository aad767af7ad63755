// Finds the delimiter and the quoting that a file was written with.
#pragma once

#include "csv/sample.hpp"

namespace assay::csv {

struct Detection {
  Sample sample;
  // Another delimiter that would also give a table.
  std::optional<char> rival_delimiter{};
};

Detection detect_dialect(std::string_view bytes, Line begin, const Options& options);

} // namespace assay::csv
