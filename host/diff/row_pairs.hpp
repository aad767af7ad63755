// The worker's half of a diff by key.
#pragma once

#include "diff/key_diff.hpp"
#include "tables/table.hpp"
#include "workers/job.hpp"

namespace assay {

struct PairingJob {
  struct Side {
    std::string name; // for messages
    tables::LoadedTable table;
    // Indexes of its columns, in the same order on both sides.
    std::vector<uint32_t> key{};
    std::vector<uint32_t> compared{};
  };

  Side before;
  Side after;
  uint64_t most_changes = UINT64_MAX;
};

struct RowCounts {
  uint64_t added = 0;
  uint64_t removed = 0;
  uint64_t changed = 0;
};

extern const Job<PairingJob, RowCounts, std::vector<RowChange>> pairing_job;

} // namespace assay
