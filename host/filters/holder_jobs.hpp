// The jobs of a holder: a worker that keeps one masked document and forks to run a script on it.
// Each takes the script as its request's bytes, and throws Error if the plugin refuses that.
#pragma once

#include "workers/job.hpp"

namespace assay::filters {

// The plugin that runs scripts, or null if there is none.
const Offering* filter_language(const Catalog& catalog);

Message check_script(JobContext& context, Message request);
// Takes {path, type} and the socket of a tape. Gives {warnings}.
Message hold_document(JobContext& context, Message request);
// Takes the socket on which the fork sends {kind, masked_field, line} and the text of its outcome.
// Gives {pid} and the fork's handle, without waiting for it.
Message start_run(JobContext& context, Message request);

} // namespace assay::filters
