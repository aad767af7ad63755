#pragma once

#include "cli/command.hpp"

namespace assay {

// "--max-rows" for "max_rows".
std::string flag_spelling(std::string_view name);

// The command's own flags, then those of the policy and those that every command has.
std::vector<Parameter> all_flags(const Command& command);

// The values by parameter name, or only `help` with its text. Throws Error for bad usage.
Json parse_command(const Command& command, std::vector<std::string> words);

} // namespace assay
