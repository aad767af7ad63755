// Words that stand for a value, or for the lack of one.
#pragma once

#include <optional>
#include <string_view>

namespace assay::values {

// Blank text, `n/a`, `NULL`, `-`, `\N` and the like, in any letter case.
bool is_missing_marker(std::string_view text);

// `true` or `false`, in any letter case.
std::optional<bool> read_boolean(std::string_view text);

} // namespace assay::values
