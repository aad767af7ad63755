// What a name says of the value that it stands over or beside.
#pragma once

#include "policy/mask.hpp"

namespace assay {

// What a key or column is in a pair such as {"name": "password", "value": ...}.
enum class PairRole : uint8_t { none, label, value };

PairRole pair_role_of(std::string_view key);

// Longer text is no label.
constexpr size_t longest_label = 100;

// A value is hidden. One under a name that the owner gave may be of no known kind.
struct Hiding {
  std::optional<detect::Kind> kind;
};

// Whether a label, or a key of which there is no sample, hides this value.
std::optional<Hiding> judge_labelled(const Mask& mask, std::string_view label,
                                     std::string_view value);

// A flag, a date or a count, which a default name does not hide.
bool overrules_default_name(std::string_view value);

// The kind of what the owner hides under this name. It settles how tokens are made.
std::optional<detect::Kind> kind_of_hidden(std::string_view name);

// Whether some word or short phrase of the text is a masked name.
bool mentions_masked_name(const Mask& mask, std::string_view text);

} // namespace assay
