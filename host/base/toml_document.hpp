#pragma once

#include "base/json.hpp"

#include <map>

namespace assay {

// A policy or a manifest, read as JSON values.
struct TomlDocument {
  // Throws Error with `origin`, line and column.
  static TomlDocument parse(std::string_view text, const std::string& origin);

  Json root;
  // By dotted key, with array indexes as in `roots[0].path`.
  std::map<std::string, uint32_t, std::less<>> lines;
};

} // namespace assay
