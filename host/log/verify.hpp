#pragma once

#include "base/json.hpp"

namespace assay {

// Follows the chain through the rotated files and the log to its head. Gives `valid`, `entries`,
// `first_entry` (above 1 if the oldest files are gone), `head`, `files`, and `findings` with
// `path`.
Json verify_log(const std::string& log_path);

} // namespace assay
