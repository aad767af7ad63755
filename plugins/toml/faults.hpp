#pragma once

#include <assay/plugin.hpp>

namespace assay::toml_format {

// Reports toml++'s `reason`, which may quote the input, in our own words.
void report_fault(const sdk::Call& call, std::string_view reason, uint64_t offset);

} // namespace assay::toml_format
