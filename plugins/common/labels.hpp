// Words above a header that say what its columns hold, such as "Email" over "home" and "work".
#pragma once

#include "common/header_row.hpp"

#include <assay/plugin.hpp>

namespace assay::common {

// The value of the fact `labels`, or empty if there are none. `above` ends right above the header,
// whose cells are `header` and whose columns the host knows by `names`. Like a merged cell saved as
// text, a label runs on to the next.
std::string labels_of(std::span<const LeadingRow> above, std::span<const std::string> header,
                      std::span<const std::string> names, bool header_follows_blank);

void report_labels(const sdk::Call& call, uint32_t table, std::string_view labels);

} // namespace assay::common
