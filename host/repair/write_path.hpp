// The one way in which a repair reaches a file: a precondition, a backup, and a check afterwards.
#pragma once

#include "repair/proposal.hpp"

namespace assay {

// The result of `repair_data`. `arguments` are those of `propose_repair`, with `expected_sha256`
// (if the caller has one) and `accept`, the kinds of edit beyond `syntax` that may be written.
Json repair_file(Host& host, Control& control, const std::string& path, const Json& arguments);

// Puts back the backup of the last repair, if the file is still as that repair left it.
Json undo_repair(const std::string& path);

} // namespace assay
