// Telling the changes of a file's tables that matter from those that ordinary updates bring.
#pragma once

#include "base/json.hpp"

namespace assay {
class Host;
}

namespace assay::baseline {

// Takes two entries of a file, and the limits in the policy's `drift`. Gives all that moved, each
// as {table column? measure drifted message before? after?}. `has_statistics` is about `before`.
Json::Array measure_drift(const Host& host, const Json& before, const Json& after,
                          bool has_statistics);

// As above, for a file with no recorded table: it drifts if it lost most of its bytes.
Json::Array measure_shrinkage(const Json& before, const Json& after);

// The messages of those that drifted; empty if none did.
std::string describe_drift(const Json::Array& measures);

} // namespace assay::baseline
