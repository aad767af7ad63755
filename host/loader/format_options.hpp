// Which reading options bear on which format.
#pragma once

#include "loader/catalog.hpp"

namespace assay {

// Whether the host heeds it when it types a table's cells, and no plugin does.
bool is_typing_option(std::string_view option);

bool takes_option(const Offering& format, std::string_view option);

} // namespace assay
