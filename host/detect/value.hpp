// One whole value, under a header or beside a label.
#pragma once

#include "detect/header.hpp"
#include "detect/words.hpp"

namespace assay::detect {

// Whether the value could be of this kind, given a header that names the kind. Flags, counts,
// amounts and dates could not be an email address; "ann at example" could.
bool fits(Kind kind, const Header& header, const Words& value);

// The kind of the value, going by this header.
std::optional<Kind> kind_under(const Header& header, const Words& value);

} // namespace assay::detect
