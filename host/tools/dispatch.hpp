// The one way from a client to a tool: checks, policy, handler, byte budget and audit log.
#pragma once

#include "tools/tool.hpp"

namespace assay {

// Every failure becomes a Reply.
Reply answer(Host& host, const Tool& tool, const Json& arguments, Control& control);

} // namespace assay
