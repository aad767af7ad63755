// Checking the files that a commit could hold.
#pragma once

#include "check/scan.hpp"

#include <optional>

namespace assay {

struct RepositoryOptions {
  std::vector<std::string> exclude;
  std::optional<std::string> changed_since;
  bool heeds_git = true;
  std::string catalogue{}; // of schemas; empty for the policy's
};

struct RepositoryScan {
  Scan scan;
  // An ignored or excluded folder counts once.
  uint64_t ignored = 0;
  uint64_t excluded = 0;
  uint64_t unchanged = 0;
  uint64_t without_schema_copy = 0;
  // With `changed_since`, the files that a commit would hold otherwise than they were checked.
  std::vector<std::string> partly_staged;
};

// Dot names too, without what git ignores. Templates that no rule binds come out as unchecked, with
// no findings. Files are held to their own schemas and packages. `paths` are resolved, and may be
// files.
RepositoryScan scan_repository(Host& host, Control& control, const std::vector<std::string>& paths,
                               const RepositoryOptions& repository, const InspectOptions& options);

} // namespace assay
