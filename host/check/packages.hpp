// Checking all that a Data Package describes.
#pragma once

#include "check/inspection.hpp"

namespace assay {

class Control;
class Host;

// Whether it is named like `datapackage.json`.
bool is_package_descriptor(std::string_view path);

// For each sound descriptor of a package, appends the files of its resources, each held
// to its schema. What belongs to none of them goes into the descriptor's contract. Throws Error for
// a descriptor that cannot be used, before it reads their data.
void check_packages(Host& host, Control& control, std::vector<FileResult>& files,
                    const InspectOptions& options);

} // namespace assay
