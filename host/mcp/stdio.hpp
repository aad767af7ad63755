#pragma once

#include "mcp/server.hpp"

namespace assay::mcp {

// Serves one client on standard input and output, until that input ends or a signal comes.
void serve_stdio(Server& server);

} // namespace assay::mcp
