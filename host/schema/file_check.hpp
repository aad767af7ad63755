#pragma once

#include "schema/store.hpp"

namespace assay {
class PluginCall;
struct Offering;
} // namespace assay

namespace assay::schema {

// The code of the one finding that counts all faults past the limit.
constexpr std::string_view further_faults_code = "schema.further-faults";

// Checks every document of the input that `validated` has just been run on against the schema at
// `schema_path`, and adds each fault to that call's findings. Returns {path, draft, documents}.
// Throws Error if there can be no verdict: a bad schema, a format with no reader, or a caller's
// schema that tests a masked value.
Json check_file(const JobContext& context, const Offering& format, PluginCall& validated,
                Json reading, const std::string& schema_path, bool formats, Author author);

} // namespace assay::schema
