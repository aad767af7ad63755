// Reading a file for a filter. Masked values go no further than the worker that does this.
#pragma once

#include "workers/job.hpp"

namespace assay::filters {

// The type under which any text file is a list of its lines.
constexpr std::string_view lines_type = "txt";

// `asked` if there is a reader for it; if it is empty, the type that the name implies.
std::string file_type_of(const Catalog& catalog, const std::string& path, const std::string& asked);

// Takes {path, type, options, aliased?} and the socket of a tape. Gives {masked_fields, warnings},
// or {aliased} if the file must be read again with that, or nothing if the holder has gone.
Message read_document(JobContext& context, Message request);

} // namespace assay::filters
