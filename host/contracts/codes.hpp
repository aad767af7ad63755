// The finding codes that a rule's `severity` can name.
#pragma once

#include "loader/catalog.hpp"

namespace assay::contracts {

// Those that the host itself gives to a file.
const std::vector<std::string>& host_codes();
// The codes that a rule's `severity` asks for, and that only reading a file of this format as a
// typed table brings out.
std::vector<std::string> table_codes_of(const Json& rule, const Offering& format);

// Throws Error unless some finding can have this code, which may be `family.*` or `*`.
void require_known_code(const std::string& code, const Catalog& catalog);

} // namespace assay::contracts
