// Assay's own files, which the policy may place.
#pragma once

#include "policy/policy.hpp"

namespace assay {

// Real paths. By default both are in the user's state folder.
std::string audit_log_path(const Policy& policy);
std::string token_key_path(const Policy& policy);

// The key for masking in `token` mode; empty in the other. The default one is made on first use;
// if it cannot be stored, it lasts as long as the process. Each of `server.clients` has its own.
std::string load_token_key(const Policy& policy);

} // namespace assay
