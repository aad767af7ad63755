// The part of a check that runs a plugin's code, and so runs in a worker.
#pragma once

#include "conformance/interfaces.hpp"
#include "workers/job.hpp"

namespace assay::conformance {

// One function table that a manifest promises.
struct Subject {
  const Offering& offering;
  const Interface& interface;
};
std::vector<Subject> subjects_of(const Catalog& catalog, const std::string& plugin);

// Both answer with a list of faults.
// Takes {plugin}, and asks its entry point for every table.
Message entry_job(JobContext& context, Message request);
// Takes {plugin, subject, stop, path}, and the input's bytes.
Message trial_job(JobContext& context, Message request);

} // namespace assay::conformance
