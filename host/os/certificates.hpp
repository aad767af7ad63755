#pragma once

#include <string>

namespace assay::os {

// The real path of the PEM file of authorities that this system trusts. On a system that has none,
// it is Mozilla's list, which the portable package carries.
std::string trusted_certificates();

} // namespace assay::os
