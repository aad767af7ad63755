// The reading options that a caller gives to an audit.
#pragma once

#include "check/file_result.hpp"

namespace assay {

class Host;
class Policy;

// Throws a refusal if an option would change how a locked rule reads one of the files.
void require_unlocked_reading(const Policy& policy, const std::vector<FileResult>& files,
                              const Json& arguments);

// Throws Error for an option that bears on none of these inspected files.
void require_options_apply(const Host& host, const std::vector<FileResult>& files,
                           const Json& arguments);

} // namespace assay
