#pragma once

#include <assay/plugin.hpp>

namespace assay::xlsx {

void validate(const sdk::Call& call);

} // namespace assay::xlsx
