#pragma once

#include <string_view>

namespace assay::schema {

struct Format {
  std::string_view name;
  bool (*accepts)(std::string_view text);
  std::string_view example;
  bool for_numbers = false;
};

// Null for an unknown name.
const Format* find_format(std::string_view name);

} // namespace assay::schema
