#pragma once

#include "workers/worker.hpp"

namespace assay {

class Host;

// The workers of the policy's connection of this name. Each reads no root, and reaches that one
// server. Throws Error if there is no such connection, or its password is not set.
JobRunner& server_workers(Host& host, const std::string& connection);

// Throws Error if there is none.
ServerConnection connection_named(const Host& host, const std::string& name);

} // namespace assay
