// Values as a command prints them.
#pragma once

#include "tables/value.hpp"

namespace assay {

std::string cell_text(const tables::Value& value);
// Text that a spreadsheet would run gets an apostrophe before it.
void append_csv(std::string& line, const tables::Value& value);

} // namespace assay
