// Checking the files that a commit could hold.
#pragma once

#include "audit/scan.hpp"

#include <optional>

namespace assay {

struct RepositoryOptions {
  std::vector<std::string> exclude;
  std::optional<std::string> changed_since;
  bool heeds_git = true;
};

struct RepositoryScan {
  Scan scan;
  // An ignored or excluded folder counts once.
  uint64_t ignored = 0;
  uint64_t excluded = 0;
  uint64_t unchanged = 0;
};

// Dot names too, without what git ignores. Templates that no rule binds come out as unchecked, with
// no findings. `paths` are resolved, and may be files.
RepositoryScan scan_repository(Host& host, Control& control, const std::vector<std::string>& paths,
                               const RepositoryOptions& repository, const InspectOptions& options);

} // namespace assay
