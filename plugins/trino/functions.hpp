#pragma once

#include <string_view>

namespace assay::trino {

// Whether it is one of Trino's own, and depends only on its arguments, the clock or chance. Trino
// does not say which functions a plugin has added, and those can do anything.
bool is_known_function(std::string_view name);

} // namespace assay::trino
