#pragma once

#include "tools/tool.hpp"

namespace assay {

// `formats`, for every tool that takes a JSON Schema.
Argument formats_argument();

} // namespace assay
