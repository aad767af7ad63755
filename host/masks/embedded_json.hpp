// Keys of JSON that a cell or a string holds as text.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace assay {

// Whether it starts as an object or an array does.
bool starts_as_json(std::string_view text);

// The first key that `picks` in a text that starts as JSON does, or empty. Keys in single quotes,
// as Python prints them, count, and so do those of JSON within one of its strings.
std::string key_within(std::string_view text, const std::function<bool(std::string_view)>& picks);

} // namespace assay
