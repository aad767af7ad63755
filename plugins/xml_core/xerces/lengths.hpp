// XML Schema measures text in characters, and Xerces-C in UTF-16 code units, of which an emoji has
// two. datatypes.cpp replaces the one virtual function that measures, for every type and facet.
#pragma once

#include <string_view>

namespace assay::xml {

size_t count_characters(std::u16string_view text);

// Whether the replacements are in force: not in an unknown version of Xerces-C, nor in one that was
// linked with -Bsymbolic.
bool xerces_counts_characters();

} // namespace assay::xml
