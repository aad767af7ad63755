#pragma once

#include <string>

namespace assay::os {

// The name of the account that this process runs as, or its number if it has none.
const std::string& user_name();

} // namespace assay::os
