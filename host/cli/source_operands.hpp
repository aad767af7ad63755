// Sources on the command line: `[NAME=]PATH`, and `--read NAME:key=value`.
#pragma once

#include "cli/command.hpp"
#include "sources/source.hpp"

namespace assay {

// The length of the `NAME=` that `typed` starts with. A file whose own name has a `=` has none.
size_t name_prefix_size(const std::string& typed);

// `flags`, then `--read` and a flag for each reading option.
std::vector<Parameter> with_source_flags(std::vector<Parameter> flags);

// Nothing unless `typed` names a connection. Throws Error if it is a path too.
std::optional<Source> server_operand(const Invocation& invocation, const std::string& typed);

// Throws Error.
std::vector<Source> sources_of(const Invocation& invocation, const std::vector<std::string>& typed);

} // namespace assay
