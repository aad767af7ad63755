// The jobs of a holder: a worker that keeps one masked document and forks to run a script on it.
// Each throws Error if the plugin refuses the script.
#pragma once

#include "os/forking.hpp"
#include "workers/job.hpp"

namespace assay::filters {

// The plugin that runs scripts, or null if there is none.
const Offering* filter_language(const Catalog& catalog);

struct HoldRequest {
  std::string script;
  std::string path;
  std::string type;
  os::Descriptor tape;
};

struct RunRequest {
  std::string script;
  os::Descriptor answer; // a socket
};

// What the fork sends on `answer`.
struct RunOutcome {
  uint32_t kind = 0; // ASSAY_OUTCOME_...
  std::string masked_field;
  uint64_t line = 0;
  std::string text;
};

extern const Job<std::string, Nothing> check_script_job;
// Gives the plugin's warnings.
extern const Job<HoldRequest, std::vector<Json>> hold_document_job;
// Does not wait for the fork.
extern const Job<RunRequest, os::Fork> start_run_job;

} // namespace assay::filters
