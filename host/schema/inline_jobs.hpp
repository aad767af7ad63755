// The jobs behind the tools that take JSON inline, which is never masked.
//
// A request has `instance` and `formats` in its body, and the schema's text as its bytes. An answer
// is the tool's data with its `warnings`, or else `error` {code, message, details}.
#pragma once

#include "workers/job.hpp"

namespace assay::schema {

Message validate_job(JobContext& context, Message request);
Message repair_job(JobContext& context, Message request);

} // namespace assay::schema
