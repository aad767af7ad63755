#include "cli/folders.hpp"

#include "base/paths.hpp"

namespace assay {

std::string ShownPaths::operator()(const std::string& real) const {
  for (std::string_view above = real; !above.empty();) {
    if (const auto known = typed_.find(above); known != typed_.end()) {
      const std::string_view below = path_below(above, real).value_or("");
      if (below.empty()) {
        return known->second;
      }
      return known->second == "." ? std::string(below) : join_path(known->second, below);
    }
    const size_t slash = above.rfind('/');
    above = above.substr(0, slash == std::string_view::npos ? 0 : slash);
  }
  return real;
}

Parameter folders_operand() {
  return {{.name = "folders", .type = Field::Type::strings, .required = true}, {Access::files}};
}

std::vector<std::string> resolve_folders(const Invocation& invocation, ShownPaths& shown) {
  std::vector<std::string> folders;
  for (const std::string& typed : invocation["folders"].strings()) {
    if (typed == "-") {
      fail("standard input is no folder; use assay check - for it");
    }
    shown.add(folders.emplace_back(invocation.resolve(typed, Access::files)), typed);
  }
  return folders;
}

} // namespace assay
