// What a person pastes into an MCP client to connect it.
#pragma once

#include "cli/command.hpp"

namespace assay {

std::vector<std::string> client_names();

// Refuses --npx and --docker where they would do nothing.
void require_sound_launcher(const Invocation& invocation);

// For the client that --print-config names. It reaches a server with this run's settings from any
// folder and environment, and never holds the token.
std::string client_config(const Invocation& invocation);

} // namespace assay
