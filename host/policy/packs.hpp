#pragma once

#include <string>

namespace assay {

// The real path of a policy named as a file, a folder with a policy.toml, or an installed pack. A
// relative path starts at `folder`; a bare name is only ever a pack. Empty for the pack "default",
// which is always applied. `origin` says where the name was written, for errors.
std::string find_policy_file(const std::string& name, const std::string& folder,
                             const std::string& origin);

} // namespace assay
