#pragma once

#include "csv/layout.hpp"

namespace assay::csv {

// Reports every finding and fact. True if the file is valid.
bool validate_table(const sdk::Call& call, Layout& layout);

void validate(const sdk::Call& call);

} // namespace assay::csv
