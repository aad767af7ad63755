// The commands' results as reports.
#pragma once

#include "cli/folders.hpp"
#include "report/report.hpp"

namespace assay {

struct Scan;

// text and json, then the formats of reports.
const std::vector<std::string>& formats_with_reports();
bool is_report_format(std::string_view format);
void write_report(const Invocation& invocation, const report::Report& report);

// The result refers to `scan` and `shown`.
report::Report scan_report(const Scan& scan, const ShownPaths& shown, std::string subject);
// The result refers to `verification`. `folder` is as typed.
report::Report baseline_report(const Json& verification, const std::string& folder);
report::Report profile_report(const Json::Array& profiles, std::string subject);

// Relative to the current folder, if it lies below that.
std::string from_here(const std::string& path);

} // namespace assay
