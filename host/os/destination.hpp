// The file that a caller names for a result.
#pragma once

#include <span>
#include <string>

namespace assay::os {

// Returns whether it exists. Throws Error if it is one of `sources`, is no regular file, or exists
// and may not be overwritten.
bool check_destination(std::span<const std::string> sources, const std::string& destination,
                       bool overwrite);

[[noreturn]] void refuse_as_taken(const std::string& destination);

} // namespace assay::os
