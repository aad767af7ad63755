// The logical types of the Open Data Contract Standard, as fields of a Table Schema.
#pragma once

#include "contracts/translation.hpp"

namespace assay::contracts {

// Adds the field for a property, with all that its `logicalTypeOptions` ask.
SchemaField& add_odcs_field(Translation& source, TableContract& table, const Json& property,
                            const std::string& name);

} // namespace assay::contracts
