#pragma once

#include "policy/gate.hpp"

namespace assay {

// The options of `docker run` under which a server finds what its policy names, each thing at the
// path that it has here. It can write only where the policy lets it.
std::vector<std::string> container_options(const Policy& policy);

} // namespace assay
