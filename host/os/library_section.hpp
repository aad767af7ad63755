#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace assay::os {

// The contents of a named section of a shared library, read without loading the library. Nothing if
// the file is not a library of this machine's kind or has no such section.
std::optional<std::string> library_section(const std::string& path, std::string_view name);

} // namespace assay::os
