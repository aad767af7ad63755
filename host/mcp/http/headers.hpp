// What MCP demands of a POST's headers. Each function throws Refusal.
#pragma once

#include "mcp/http/wire.hpp"

namespace assay::mcp {

// The forms of answer that the client takes: at least one.
struct Accepted {
  bool json = false;
  bool events = false;
};

// Also checks the type of the body.
Accepted accepted_forms(const Wire& post);

bool is_modern(const Wire& post, const Json& message);
void check_modern_headers(const Wire& post, const Json& message);
// The one that the header names, else `otherwise`.
std::string legacy_revision(const Wire& post, const Json& message, std::string otherwise);

} // namespace assay::mcp
