#pragma once

#include "policy/reading.hpp"

namespace assay {

// The reading by which a file's masks are placed: that of the policy's rules, but for those that
// came after a lock on the masks. Their options are held to this one, as a caller's are.
ReadingOptions trusted_reading(const Policy& policy, std::string_view path);

} // namespace assay
