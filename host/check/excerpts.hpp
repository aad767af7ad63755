#pragma once

#include "workers/job.hpp"

namespace assay {

// The findings as JSON, each that points at text with the `excerpt` of its line and the
// `excerpt_column` of its place, unless masking withholds them. `input` is what the plugin saw.
Json findings_with_excerpts(const JobContext& context, const Offering& format, const Input& input,
                            const Json& reading, const std::vector<Finding>& findings);

} // namespace assay
