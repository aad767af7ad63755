// A page is passed on, and should not tell where its maker keeps their files.
#pragma once

#include "report/report.hpp"

#include <set>

namespace assay::report {

// Wherever the report's own words hold an absolute path below the folder `here`, it starts from
// there. One below any of `places` starts from the last names of that place.
Report with_short_paths(Report report, const std::string& here,
                        const std::set<std::string>& places);

} // namespace assay::report
