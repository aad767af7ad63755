// Spreading files over the workers.
#pragma once

#include "check/inspection.hpp"

namespace assay {

class Control;
class Host;

// Fills in each of `files` that has no `reason` yet, from its path; its size guides the order. A
// file that cannot be read, or whose plugin fails, gets the verdict `error`. At the deadline the
// rest stay `skipped`, and the result is false.
bool inspect_files(Host& host, Control& control, std::vector<FileResult>& files,
                   const InspectOptions& options);

// One file, with its facts and excerpts. Throws Error where the above would give no verdict.
FileResult inspect_file(Host& host, Control& control, const std::string& path,
                        const Json& arguments, bool contracts = false);

} // namespace assay
