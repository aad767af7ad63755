// What a baseline keeps of a server's tables: their figures, as there are no bytes to hash.
#pragma once

#include "baseline/baseline.hpp"
#include "sources/source.hpp"

namespace assay::baseline {

// An entry for each table, whose `path` is the table's name and whose `sha256` is of its figures.
// Throws Error unless every table could be read.
Baseline record(Host& host, Control& control, const Source& server);

} // namespace assay::baseline
