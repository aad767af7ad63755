// Columns that are masked by a label above their header, not by their own name.
#pragma once

#include "policy/mask.hpp"

#include <map>

namespace assay {

// The masked label over each name as written.
using LabelsAbove = std::map<std::string, std::string, std::less<>>;

// `facts` are a plugin's, once it has named the table's columns or given an event. `width` is the
// number of columns, or 0 if it is not known.
LabelsAbove labels_above(const Mask& mask, const Json& facts, uint32_t table, size_t width);

} // namespace assay
