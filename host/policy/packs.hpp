#pragma once

#include <string>
#include <vector>

namespace assay {

class Policy;

// Whether this names an installed pack, and not a file or folder.
bool is_pack_name(const std::string& name);

// The real path of a policy named as a file, a folder with a policy.toml, or an installed pack. A
// relative path starts at `folder`; a bare name is only ever a pack. Empty for the pack "default",
// which is always applied. `origin` says where the name was written, for errors.
std::string find_policy_file(const std::string& name, const std::string& folder,
                             const std::string& origin);

// What workers may read for the policy's own rules: each schema that one names, and its pack, which
// is the folder of the file that has the rule. The home folder, or one above it, is never a pack.
std::vector<std::string> pack_paths(const Policy& policy);
bool is_in_pack(const Policy& policy, const std::string& path);

} // namespace assay
