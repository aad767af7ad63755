// What a baseline keeps of a column's values, so that drift can be measured.
#pragma once

#include "tables/table.hpp"

namespace assay {
class Runner;
}

namespace assay::baseline {

// Adds to each unmasked one of an outline's `columns` what its type has of `odd`, `min`, `max`,
// `mean`, `deviation`, `counter`, `distinct` and `categories`.
void add_statistics(const Runner& runner, const tables::LoadedTable& table, Json& outline);

} // namespace assay::baseline
