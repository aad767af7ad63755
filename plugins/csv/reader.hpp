// Rows as documents: one object of strings for each, keyed by the header.
#pragma once

#include <assay/reader.hpp>

namespace assay::csv {

void read(const sdk::Call& call, sdk::EventWriter& events);
std::vector<assay_range> split(const sdk::Call& call, uint64_t target_bytes);
void read_range(const sdk::Call& call, assay_range range, sdk::EventWriter& events);

} // namespace assay::csv
