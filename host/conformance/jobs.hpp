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

struct TrialRequest {
  std::string plugin;
  size_t subject = 0; // its place in `subjects_of`
  Stop stop = Stop::never;
  std::string path;
  std::string bytes; // if there is no path
};

using Faults = std::vector<std::string>;

// Asks the entry point of the plugin with this name for every table.
extern const Job<std::string, Faults> entry_job;
extern const Job<TrialRequest, Faults> trial_job;

} // namespace assay::conformance
