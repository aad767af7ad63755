// The jobs behind the tools that take JSON inline, which is never masked.
#pragma once

#include "workers/job.hpp"

namespace assay::schema {

struct InlineRequest {
  std::string schema; // as text, by which a worker knows one that it has compiled
  Json instance;
  bool formats = true;
};

// The reply is the tool's data with its `warnings`, or else `error` {code, message, details}.
using InlineJob = Job<InlineRequest, Json>;

extern const InlineJob validate_job;
extern const InlineJob repair_job;

} // namespace assay::schema
