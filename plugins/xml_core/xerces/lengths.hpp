// XML Schema measures text in characters, and Xerces-C in UTF-16 code units, of which an emoji has
// two. This library replaces the one virtual function that measures, for every type and facet.
#pragma once

#include <string_view>

namespace assay::xml {

size_t count_characters(std::u16string_view text);

// False if Xerces-C was linked so that its functions cannot be replaced (-Bsymbolic).
bool xerces_counts_characters();

} // namespace assay::xml
