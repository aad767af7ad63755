#pragma once

#include "check/scan.hpp"

namespace assay {

// Paths with the same bytes.
struct DuplicateGroup {
  std::string sha256;
  uint64_t size;
  // One list for each copy on the disk: several paths in one are hard links.
  std::vector<std::vector<std::string>> copies;

  size_t path_count() const;
  uint64_t reclaimable_bytes() const { return size * (copies.size() - 1); }
  // With only the paths from `first` on, at most `limit`.
  Json to_json(size_t first = 0, size_t limit = SIZE_MAX) const;
};

struct Duplicates {
  std::vector<DuplicateGroup> groups; // those with most paths first, then by hash
  Scan scan;                          // no file in it is judged

  // The result of `find_duplicates` without its `groups`.
  Json heading(const std::string& root) const;
};

// Reads only files that share a size, and in full only those that share their first bytes too.
Duplicates find_duplicates(Control& control, Walk walk);

} // namespace assay
