// The encodings of a page's values.
#pragma once

#include "parquet/leaf.hpp"

#include <functional>

namespace assay::parquet {

// Appends the page's next values, as they are stored. Throws Corruption.
using Decoder = std::function<void(size_t count, sdk::ValueList& out)>;

// 16 bytes past the end of `bytes` must be readable. Throws Corruption.
Decoder value_decoder(Encoding encoding, const Leaf& leaf, std::string_view bytes);
// Yields indexes of 4 bytes, each below `entries`.
Decoder index_decoder(std::string_view bytes, size_t entries);

} // namespace assay::parquet
