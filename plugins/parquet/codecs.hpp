#pragma once

#include "parquet/metadata.hpp"

#include <span>

namespace assay::parquet {

// Throws Corruption unless `packed` unpacks to exactly the size of `out`.
void unpack(Codec codec, std::string_view packed, std::span<char> out);

uint32_t checksum(std::string_view page);

} // namespace assay::parquet
