#pragma once

#include "base/json.hpp"

namespace assay::conformance {

// The loader ignores keys that it does not know, so a misspelt one would fail in silence.
std::vector<std::string> manifest_faults(const Json& manifest);

} // namespace assay::conformance
