// Holding inspected files to their contracts: the policy's rules, and a caller's schema.
#pragma once

#include "check/inspection.hpp"

namespace assay {

class Control;
class Host;

// Throws Error, with the policy's line, for a rule or a schema that cannot be used. `arguments` may
// have a caller's `schema_path`. It reads no other file.
void require_usable_contracts(Host& host, Control& control, const Json& arguments = {});

// Gives a contract to each file that has a verdict and is bound. At the deadline the rest get an
// unchecked one, and the result is false.
bool apply_contracts(Host& host, Control& control, std::vector<FileResult>& files,
                     const InspectOptions& options);

} // namespace assay
