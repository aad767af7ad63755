// Signatures, in hex, with keys in PEM files. A key that cannot be used throws Error.
#pragma once

#include <string>
#include <string_view>

namespace assay::baseline {

std::string sign(std::string_view message, const std::string& private_key_path);
bool is_signed_by(std::string_view message, const std::string& signature,
                  const std::string& public_key_path);

} // namespace assay::baseline
