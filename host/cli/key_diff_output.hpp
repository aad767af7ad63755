#pragma once

#include "cli/command.hpp"

namespace assay {

// `assay diff --key` on the operands `old` and `new`.
Exit write_key_diff(Invocation& invocation);

} // namespace assay
