// The command table, in the languages of man and of the shells.
#pragma once

#include "cli/command.hpp"

namespace assay::packaging {

// The description, followed by any choices and the default.
std::string explanation(const Field& field);
// `text` with each `letter` replaced.
std::string replaced(std::string_view text, char letter, std::string_view replacement);
inline bool takes_value(const Parameter& flag) { return flag.field.type != Field::Type::boolean; }

std::string man_page(std::string_view version);
std::string bash_completion();
std::string zsh_completion();
std::string fish_completion();

} // namespace assay::packaging
