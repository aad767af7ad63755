#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace assay {

// What a root lets tools do with the files below it.
enum class Access : uint8_t { files, tables, filters, repair, output };

inline const std::vector<std::string>& access_names() {
  static const std::vector<std::string> names{"files", "tables", "filters", "repair", "output"};
  return names;
}

inline const std::string& access_name(Access access) {
  return access_names().at(static_cast<size_t>(access));
}

} // namespace assay
