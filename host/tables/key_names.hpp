#pragma once

#include "base/text.hpp"

namespace assay::tables {

inline bool is_named_like_a_key(const std::string& name) {
  const std::string lower = ascii_lower(name);
  return lower == "id" || lower.ends_with("_id") || lower.ends_with(" id") ||
         name.ends_with("Id") || name.ends_with("ID");
}

} // namespace assay::tables
