// A caller's own encoding, separator, quote or header could take a masked value from under its
// name. The one rule: a reading must mask all that the owner's reading masks.
#pragma once

#include "masks/table_shape.hpp"
#include "workers/job.hpp"

namespace assay {

// Throws a refusal where that is in doubt. `shape` is that of the table as the caller reads it, and
// gains the masks of columns that have only lost their header. It is null for a document.
void require_masks_hold(const JobContext& context, const Offering& format, const std::string& path,
                        const Json& reading, TableShape* shape = nullptr, uint32_t table = 0);

} // namespace assay
