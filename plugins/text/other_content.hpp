#pragma once

#include <assay/plugin.hpp>

namespace assay::text {

// Why a file that stops being plain UTF-8 at `fault` may be sound all the same, if it shows that.
std::optional<sdk::Finding> explain_other_content(std::string_view bytes, size_t fault);

} // namespace assay::text
