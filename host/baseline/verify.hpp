#pragma once

#include "base/field.hpp"
#include "check/walk.hpp"

namespace assay::baseline {

// The flag and argument that sets `drift`.
Field drift_option();

// The paths are resolved.
struct Check {
  std::string folder;   // or a connection, whose tables are always checked for drift
  std::string baseline; // or a checksum list
  std::string public_key{};
  bool drift = false; // only what matters is an error, and only errors fail
};

// {root baseline signature{status message} summary changes[{path kind severity message from?}]}.
//
// The summary has `matches`, `files_recorded`, `unchanged`, a count for each kind of change,
// `errors`, `truncated` and `truncation_reasons`. The kinds are `changed`, `resaved`, `added`,
// `missing`, `moved`, `not_checked` and `signature`; the severities `error`, `warning` and `note`.
// Changes come gravest first, and their paths are relative to `root`.
//
// With `drift`, the summary counts the errors as `drifted`, a changed file has the measures of
// drift.hpp as `drift`, and a `note` tells of a baseline that lacks some of them. For a
// connection, each table counts as a file, and `server` names the kind of server.
Json verify(Host& host, Control& control, Check check);

// Whether the result shows a difference that fails it, or a failed signature, be it whole or not.
bool shows_difference(const Json& verification);

} // namespace assay::baseline
