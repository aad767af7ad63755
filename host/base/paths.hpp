// Work on paths as text. Nothing here touches the file system.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace assay {

std::string_view file_name(std::string_view path);
std::string parent_path(std::string_view path);
// In lower case, with its dot; empty if there is none.
std::string extension_of(std::string_view path);
std::string join_path(std::string_view folder, std::string_view name);
// `path` made absolute from `base`, without `.`, `..` or doubled slashes.
std::string normal_path(std::string_view base, std::string_view path);
// The part of `path` below `folder`, empty for the folder itself. Both must be normal.
std::optional<std::string_view> path_below(std::string_view folder, std::string_view path);

} // namespace assay
