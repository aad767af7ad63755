// Applies a schema of any kind: a JSON Schema, a Table Schema, or one in a format's own language,
// such as an XSD. Worker side.
#pragma once

#include "contracts/binding.hpp"

namespace assay::contracts {

// Throws Error unless the schema, with all that it refers to, can be used and tests something.
void require_usable(const JobContext& context, const SchemaUse& use);

// A report with the severities of the file's rules, and `facts`: the schema's `path` and `kind`,
// and how much it was applied to. Throws Error if there can be no verdict.
Json check_schema(const JobContext& context, const Input& input, const Binding& binding,
                  const Presenter& present);

} // namespace assay::contracts
