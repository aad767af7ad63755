// The arguments by which a tool names its sources.
#pragma once

#include "sources/source.hpp"
#include "tools/tool.hpp"

namespace assay {

Argument source_argument();
Argument sources_argument();

// From `source`, `sources` and the reading options. Throws Error.
std::vector<Source> sources_of(const Call& call);
// For a tool that takes one source, and perhaps `table`.
Source source_of(const Call& call);

} // namespace assay
