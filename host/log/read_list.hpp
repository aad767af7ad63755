#pragma once

#include "base/json.hpp"

namespace assay {

// An entry's `read`, from what `Reads::take` gave: each `source` once, with its `tables`. Past a
// limit, the deepest files give way to their folder, with a count of `files`.
Json read_list(std::string_view notes);

} // namespace assay
