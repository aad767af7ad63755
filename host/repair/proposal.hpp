// Working out a repair, and proving it, without touching the file.
#pragma once

#include "base/json.hpp"
#include "os/file.hpp"

namespace assay {

class Control;
class Host;

struct Proposal {
  // path, strategy, original_sha256, final_sha256, changed, edit_counts, edits and validation.
  Json summary;
  // The repaired text, which is valid in its format.
  os::Descriptor repaired;
};

// Whether the repaired text still breaks the schema; `validation.contract` then says where.
bool leaves_faults(const Json& summary);

// `arguments` may hold `strategy` (else the format's usual one), `schema_path` and reading options.
// Throws Error if the file cannot be mended, or a lossless strategy would change a value.
Proposal propose_repair(Host& host, Control& control, const std::string& path,
                        const Json& arguments);

} // namespace assay
