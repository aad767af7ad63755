#pragma once

#include "repair/proposal.hpp"
#include "workers/masked_text.hpp"

#include <assay/repair.h>

namespace assay {

// Counts a repair's edits, and keeps the first few of each kind to show.
class EditList {
public:
  explicit EditList(size_t limit) : limit_(limit) {}

  // `new_begin` is where the replacement starts in the repaired text.
  void add(const assay_edit& edit, uint64_t new_begin);

  const EditCounts& counts() const { return counts_; }
  // [{kind, line, column, offset, before, after, reason}], gravest kind first, with masks applied.
  Json shown(const JobContext& context, const Offering& format, const Json& reading,
             const Input& original, const Input& repaired) const;

private:
  struct Edit {
    uint32_t kind;
    assay_range old_bytes;
    assay_range new_bytes;
    std::string reason;
  };

  size_t limit_;
  EditCounts counts_{};
  std::vector<Edit> kept_;
};

} // namespace assay
