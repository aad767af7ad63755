// The policy's [[server.clients]].
#pragma once

#include "policy/layers.hpp"

namespace assay {

// The audit log's name for the token of `server.token_file` or ASSAY_TOKEN.
constexpr std::string_view default_token_name = "default";

// Throws Error unless a client may have this name.
void require_client_name(const std::string& name);

// `server`, and then the layers of each of its clients, in their order. Throws Error.
std::vector<PolicyLayers> with_clients(PolicyLayers server);

// The name of the client whose policy this is; empty for any other.
std::string client_of(const Policy& policy);

} // namespace assay
