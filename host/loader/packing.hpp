// What the name of a file says of how it is packed.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

class Glob;

// The extensions are those that plugins declare.
struct Packing {
  std::vector<std::string> layers{};   // such as .gz
  std::vector<std::string> archives{}; // such as .zip

  // `orders.csv` for `orders.csv.gz`; any other path as it is.
  std::string_view without_layer(std::string_view path) const;
  bool is_archive(std::string_view path) const;
  // Whether the pattern of a rule takes in this file: by its name, by the name of what it holds, or
  // by that of an archive that it is in.
  bool matches(const Glob& pattern, std::string_view path) const;
  // The archive on disk that this absolute path leads into, if any.
  std::optional<std::string> archive_holding(const std::string& path) const;
};

} // namespace assay
