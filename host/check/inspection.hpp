// Hashing and judging one file, in a worker.
#pragma once

#include "check/file_result.hpp"

namespace assay {

class Input;
class JobContext;

struct InspectOptions {
  bool hash = true;
  // Also keep the facts of files that have no findings.
  bool facts = false;
  bool excerpts = false;
  // Apply the policy's rules, and the caller's `schema_path` with its `table` and `formats`.
  bool contracts = false;
  // The caller's arguments, the reading options among them.
  Json arguments{};
  // If not, the file is only hashed, and its verdict is `unchecked`.
  bool judges = true;
};

// `input` is the file as stored. Throws Error if it cannot be read, or changes meanwhile.
FileResult inspect(const JobContext& context, const Input& input, const InspectOptions& options,
                   const Json& reading);

// Lets the input's pages go as it passes them.
std::string sha256_of(const JobContext& context, const Input& input);

// Throws Error for a file over limits.max_file_bytes.
void require_allowed_size(const JobContext& context, const Input& input);

} // namespace assay
