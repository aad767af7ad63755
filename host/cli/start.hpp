// From a parsed command line to the host that runs it.
#pragma once

#include "cli/command.hpp"

#include <memory>

namespace assay {

// The absolute path that the owner means, with its links followed as far as it exists.
std::string typed_path(const std::string& typed);

// The name under which jobs open `-`. Its extension picks the format.
std::string standard_input_name(const Json& values);

// Applies the policy's layers, finds the plugins and, if a path is `-`, reads standard input.
// A pipe that the shell passes by name, such as /dev/stdin or <(command), becomes `-` in `values`.
std::unique_ptr<Host> start_host(const Command& command, Json& values);

// What `serve` needs for these values, read afresh and with every rule checked: the server's own
// host, and then one for each of its clients.
std::vector<std::shared_ptr<Host>> start_server_hosts(const Json& values, Control& control);

} // namespace assay
