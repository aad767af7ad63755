#pragma once

#include <assay/reader.hpp>

namespace assay::yaml {

void validate(const sdk::Call& call);
void read(const sdk::Call& call, sdk::EventWriter& events);

} // namespace assay::yaml
