#pragma once

#include "check/scan.hpp"
#include "cli/folders.hpp"

namespace assay {

// Every finding of the files whose tables a deep scan examined, and the number of those tables.
void write_table_findings(Terminal& terminal, const Scan& scan, const ShownPaths& shown);

} // namespace assay
