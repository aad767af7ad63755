// The one way from a client to a tool: checks, policy, handler, byte budget and audit log.
#pragma once

#include "log/caller.hpp"
#include "tools/tool.hpp"

namespace assay {

// Every failure becomes a Reply.
Reply answer(Host& host, const Tool& tool, const Json& arguments, Control& control,
             const Caller& caller = {});

// Logs a call that never reaches a tool, such as one with an unknown name. The log's own failure is
// passed over, as the call is turned away in any case.
void log_turned_away(Host& host, std::string_view name, const Json& arguments,
                     std::string_view reason, const Caller& caller = {});

} // namespace assay
