#pragma once

#include <assay/reader.hpp>

namespace assay::xml {

void read(const sdk::Call& call, sdk::EventWriter& writer);

} // namespace assay::xml
