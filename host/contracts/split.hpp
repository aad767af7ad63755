// Parts the rows of a text file into those that keep a contract and those that break it.
#pragma once

#include "contracts/binding.hpp"

namespace assay::contracts {

// The next bytes of each of the two files.
struct SplitPiece {
  std::string good;
  std::string bad;
};

struct SplitResult {
  uint64_t good_rows = 0;
  uint64_t bad_rows = 0;
  bool is_masked = false; // some values were replaced
  std::vector<std::string> unapplied{};
};

// Throws Error, before it sends any piece, for a fault that is no single row's.
extern const Job<Binding, SplitResult, SplitPiece> split_job;

} // namespace assay::contracts
