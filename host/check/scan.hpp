#pragma once

#include "check/inspection.hpp"
#include "check/walk.hpp"

namespace assay {

// The verdicts on a set of files, with what was left out.
struct Scan {
  // Those that need attention first; otherwise in the order of the walk.
  std::vector<FileResult> files;
  Coverage coverage;
  // What the policy's rules found that belongs to no file, such as a required file that is missing.
  Json findings = Json::array();

  uint64_t count(Verdict verdict) const;
  uint64_t count(Contract contract) const;
  // Of `findings`, those that are errors.
  uint64_t unmet_rules() const;
  Json summary() const;
  // The first `limit` folders and files that could not be read.
  Json errors(size_t limit) const;
  // The result of `scan_data` without its `files` and `errors`.
  Json heading(const std::string& root) const;
};

// Inspects the files of a walk. At the deadline it returns what it has.
Scan scan_files(Host& host, Control& control, Walk walk, const InspectOptions& options);

} // namespace assay
