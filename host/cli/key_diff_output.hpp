#pragma once

#include "cli/command.hpp"

namespace assay {

// `assay diff --key` on two resolved paths.
Exit write_key_diff(Invocation& invocation, const std::string& before, const std::string& after);

} // namespace assay
