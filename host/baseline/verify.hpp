#pragma once

#include "audit/walk.hpp"

namespace assay::baseline {

// All are resolved paths.
struct Check {
  std::string folder;
  std::string baseline; // or a checksum list
  std::string public_key{};
};

// {root baseline signature{status message} summary changes[{path kind severity message from?}]}.
//
// The summary has `matches`, `files_recorded`, `unchanged`, a count for each kind of change,
// `errors`, `truncated` and `truncation_reasons`. The kinds are `changed`, `resaved`, `added`,
// `missing`, `moved`, `not_checked` and `signature`; the severities `error`, `warning` and `note`.
// Changes come gravest first, and their paths are relative to `root`.
Json verify(Host& host, Control& control, const Check& check);

// Whether the result shows a difference or a failed signature, be it whole or not.
bool shows_difference(const Json& verification);

} // namespace assay::baseline
