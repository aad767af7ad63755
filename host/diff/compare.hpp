#pragma once

#include "base/json.hpp"

namespace assay {

class Control;
class Host;

// The result of `compare_versions` for two resolved paths, with its `text_diff` whole. `arguments`
// may hold reading options. Tables and documents that differ add `meaning`: {kind summary same
// tables? paths?}, where `same` is null if what was not compared, or is written differently, may
// matter.
Json compare_files(Host& host, Control& control, const std::string& left, const std::string& right,
                   const Json& arguments);

} // namespace assay
