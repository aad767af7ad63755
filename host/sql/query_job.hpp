// The worker's side of a query, and the form in which its rows travel.
#pragma once

#include "tables/value.hpp"
#include "workers/job.hpp"

namespace assay::sql {

// Takes {sql sources max_rows max_bytes is_policy_rule}. Its first part is {columns masked_columns
// computed_on_tokens tables}, the others hold rows in `bytes`, and it returns {truncated}.
Message query_job(JobContext& context, Message request);

// Takes one value off the front of a part's bytes. Throws Error if there is none.
tables::Value take_value(std::string_view& bytes);

} // namespace assay::sql
