// The outcome of `scan` and `check`, as text, JSON and an exit code.
#pragma once

#include "check/scan.hpp"
#include "cli/folders.hpp"

namespace assay {

// `heading` with `key` as its last member, a list written one item at a time.
void write_json_list(Terminal& terminal, const Json& heading, std::string_view key, size_t size,
                     const std::function<Json(size_t)>& item);

// One line for each file. A terminal gets only those that need attention, if there are many.
void write_scan_table(Terminal& terminal, const Scan& scan, const ShownPaths& shown);
void write_scan_summary(Terminal& terminal, const Scan& scan);
// What was left out and why, if anything was.
std::vector<std::string> coverage_notes(const Coverage& coverage);
void write_coverage(Terminal& terminal, const Coverage& coverage);

Exit exit_for(const Scan& scan);

} // namespace assay
