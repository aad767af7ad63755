#include "base/paths.hpp"

#include "base/text.hpp"

namespace assay {

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string parent_path(std::string_view path) {
  const size_t slash = path.rfind('/');
  return slash == std::string_view::npos ? "."
                                         : std::string(path.substr(0, slash == 0 ? 1 : slash));
}

std::string extension_of(std::string_view path) {
  const std::string_view name = file_name(path);
  const size_t dot = name.rfind('.');
  return dot == std::string_view::npos || dot == 0 ? "" : ascii_lower(name.substr(dot));
}

std::string join_path(std::string_view folder, std::string_view name) {
  std::string path;
  path.reserve(folder.size() + 1 + name.size());
  path.append(folder).append(folder.ends_with('/') ? "" : "/").append(name);
  return path;
}

std::string normal_path(std::string_view base, std::string_view path) {
  std::string normal;
  for (const std::string& part : split(path.starts_with('/') ? path : join_path(base, path), '/')) {
    if (part == "..") {
      normal.resize(normal.empty() ? 0 : normal.rfind('/'));
    } else if (!part.empty() && part != ".") {
      normal.append("/").append(part);
    }
  }
  return normal.empty() ? "/" : normal;
}

std::optional<std::string_view> path_below(std::string_view folder, std::string_view path) {
  if (!path.starts_with(folder)) {
    return std::nullopt;
  }
  path.remove_prefix(folder.size());
  if (path.empty() || folder == "/") {
    return path;
  }
  return path.front() == '/' ? std::optional(path.substr(1)) : std::nullopt;
}

} // namespace assay
