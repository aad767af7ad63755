// What can be known of a shared library without loading it.
#pragma once

#include "os/file.hpp"

namespace assay::os {

// Nothing if the file is not a library of this machine's kind or has no such section.
std::optional<std::string> library_section(const Descriptor& file, std::string_view name);
std::vector<std::string> exported_symbols(const Descriptor& file);

// The file itself, or a folder above it, through which any user could have replaced it.
std::optional<std::string> opening_for_others(const std::string& path);

// A path that opens this very file, for as long as the descriptor is open.
std::string path_to(const Descriptor& file);

} // namespace assay::os
