#include "policy/packs.hpp"

#include "base/error.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "os/file.hpp"
#include "os/system.hpp"
#include "policy/policy.hpp"

#include <algorithm>

namespace assay {
namespace {

constexpr std::string_view suffix = ".toml";

std::string installed_pack(const std::string& name, const std::string& where) {
  std::vector<std::string> packs;
  for (const std::string& folder : {std::string("/etc/assay/policies"),
                                    join_path(os::install_prefix(), "share/assay/policies")}) {
    const auto real = os::real_path_if_exists(folder);
    for (const auto& entry : real ? os::list_directory(*real) : std::vector<os::DirectoryEntry>{}) {
      const size_t cut = entry.name.ends_with(suffix) ? suffix.size() : 0;
      if (packs.emplace_back(entry.name.substr(0, entry.name.size() - cut)) == name) {
        return join_path(*real, entry.name);
      }
    }
  }
  fail("{}there is no policy pack `{}`; the packs are {}, and a file needs a path such as ./{}",
       where, name, join(packs, ", "), name);
}

} // namespace

bool is_pack_name(const std::string& name) {
  return name.find('/') == std::string::npos && !ascii_lower(name).ends_with(suffix);
}

std::string find_policy_file(const std::string& name, const std::string& folder,
                             const std::string& origin) {
  if (name == "default") {
    return "";
  }
  const std::string where = origin.empty() ? "" : origin + ": ";
  const std::string named =
      is_pack_name(name) ? installed_pack(name, where) : os::absolute_path(folder, name);
  for (const std::string& candidate : {join_path(named, "policy.toml"), named}) {
    if (auto real = os::real_path_if_exists(candidate)) {
      return std::move(*real);
    }
  }
  fail("{}the policy `{}` does not exist or cannot be reached; check the path", where, named);
}

std::vector<std::string> pack_paths(const Policy& policy) {
  std::vector<std::string> paths;
  for (const Json& rule : policy["files"].items()) {
    for (const char* key : {"real_path", "pack"}) {
      if (rule.has(key) && !contains(paths, rule[key].text())) {
        paths.push_back(rule[key].text());
      }
    }
  }
  return paths;
}

bool is_in_pack(const Policy& policy, const std::string& path) {
  return std::ranges::any_of(pack_paths(policy), [&](const std::string& readable) {
    return path_below(readable, path).has_value();
  });
}

} // namespace assay
