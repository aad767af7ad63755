// A caller's own encoding, separator, quote or rows could take a masked value from under its name,
// or break it into pieces. The one rule: a reading must mask all that the owner's reading masks.
#pragma once

#include "masks/column_mask.hpp"
#include "workers/job.hpp"

namespace assay {

// Throws a refusal if the caller's encoding would scramble what is masked in a text file.
void require_encoding_holds(const JobContext& context, const std::string& path,
                            const Json& reading);

// The same for all options. `plan` is that of a grid as the caller reads it, and gains the masks
// that other rows would lose. It is null for a document.
void require_masks_hold(const JobContext& context, const Offering& format, const std::string& path,
                        const Json& reading, std::vector<ColumnMask>* plan = nullptr,
                        uint32_t table = 0);

} // namespace assay
