// Banks and reporting tools give text files a workbook's extension, so that Excel opens them.
#pragma once

#include <assay/plugin.hpp>

namespace assay::common {

// If the input is delimited text or markup, reports an error that says how to open it.
bool report_if_text(const sdk::Call& call, std::string_view code);

} // namespace assay::common
