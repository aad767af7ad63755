// Names that print alike and differ in their characters, as when macOS puts a narrow no-break space
// in the time of a screenshot's name.
#pragma once

#include <string>
#include <string_view>

namespace assay {

// Whether they differ only in letter case, or in the kind of a space, dash or quote.
bool look_alike(std::string_view left, std::string_view right);

// The name as a JSON string, with such spaces, dashes and quotes as escapes.
std::string spelled_out(std::string_view name);

} // namespace assay
