// The deep part of a scan, which asks whether the tables in valid files can be trusted.
#pragma once

#include "base/field.hpp"
#include "check/scan.hpp"

namespace assay {

// The flag and argument that asks for it.
Field deep_option();

// Adds its findings to the validation of each valid file that holds tables, and their number as
// `tables_examined`. A table that cannot be read leaves its file unchecked.
void examine_tables(Host& host, Control& control, Scan& scan, const Json& reading);

} // namespace assay
