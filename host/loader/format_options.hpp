// Which reading options bear on which format.
#pragma once

#include "loader/catalog.hpp"

namespace assay {

// Whether the host heeds it when it types a table's cells, and no plugin does.
bool is_typing_option(std::string_view option);

bool takes_option(const Offering& format, std::string_view option);

// Throws Error for one of the `given` options that none of these formats takes.
void require_options_taken(const std::vector<const Offering*>& formats, const Json& given,
                           std::string_view subject);

} // namespace assay
