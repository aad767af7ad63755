// Values as a command prints them.
#pragma once

#include "tables/value.hpp"

namespace assay {

std::string cell_text(const tables::Value& value);
// Unless `is_exact`, text that a spreadsheet would run gets an apostrophe. Returns whether it did.
bool append_csv(std::string& line, const tables::Value& value, bool is_exact = false);

} // namespace assay
