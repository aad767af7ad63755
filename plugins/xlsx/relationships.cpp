#include "xlsx/relationships.hpp"

#include <algorithm>
#include <filesystem>

namespace assay::xlsx {

std::string relationships_name(const std::string& owner) {
  const std::filesystem::path path("/" + owner);
  return (path.parent_path() / "_rels" / path.filename()).relative_path().string() + ".rels";
}

std::optional<std::vector<Relationship>> relationships_of(const Package& package,
                                                          const std::string& owner) {
  const std::string name = relationships_name(owner);
  const Part* part = package.find(name);
  if (part == nullptr) {
    package.report_damage("the archive lacks this part, which every workbook has", name);
    return std::nullopt;
  }
  const std::filesystem::path folder = std::filesystem::path("/" + owner).parent_path();
  std::vector<Relationship> found;
  const bool whole = package.read_tags(*part, [&](const xml::Tag& tag) {
    if (tag.name.local() == "Relationship" && tag.value("TargetMode") != "External") {
      const std::string type = tag.value("Type");
      std::string target = tag.value("Target");
      std::replace(target.begin(), target.end(), '\\', '/');
      found.push_back({tag.value("Id"), type.substr(type.rfind('/') + 1),
                       (folder / target).lexically_normal().relative_path().string()});
    }
  });
  return whole ? std::optional(std::move(found)) : std::nullopt;
}

} // namespace assay::xlsx
