#pragma once

#include "base/json.hpp"

#include <functional>

namespace assay {

using EntryListener = std::function<void(const Json& entry)>;

// Follows the chain through the rotated files and the log to its head. Gives `valid`, `entries`,
// `first_entry` (above 1 if the oldest files are gone), `head`, `files`, and `findings` with
// `path`. `on_entry` gets each entry that matches its own hash, oldest first.
Json verify_log(const std::string& log_path, const EntryListener& on_entry = {});

} // namespace assay
