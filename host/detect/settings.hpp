#pragma once

#include "base/json.hpp"

namespace assay::detect {

// The policy's `mask.detect` and where it was set, `mask.words` and `mask.patterns`.
struct Settings {
  std::vector<std::string> kinds;
  std::string origin;
  Json words;
  Json patterns;
};

} // namespace assay::detect
