#pragma once

#include "mcp/server.hpp"

namespace assay::mcp {

// Serves Streamable HTTP until a signal comes. Throws Error if it cannot start.
void serve_http(Server& server);

} // namespace assay::mcp
