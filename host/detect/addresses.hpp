#pragma once

#include "detect/words.hpp"

namespace assay::detect {

// Whether a whole value has a house number beside capitalised words, as any address has.
bool is_shaped_like_address(const Words& words);

} // namespace assay::detect
