// `assay plugins check`: holds one library to the rules of the plugin ABI.
#pragma once

#include "workers/host.hpp"

namespace assay::conformance {

// `samples` are resolved paths of files that the plugin takes. Returns {plugin, path, sha256,
// passed, checks: [{subject, trials, samples?, faults: [{input?, message}]}]}. A plugin's crash or
// hang is a fault; Error is thrown only if the check itself cannot be made.
Json check_plugin(Host& host, const std::string& library, const std::vector<std::string>& samples);

} // namespace assay::conformance
