// Finding the file that stands for a schema's address. Nothing is fetched.
#pragma once

#include "base/glob.hpp"

#include <optional>

namespace assay {
class Gate;
class Policy;
} // namespace assay

namespace assay::schema {

// By the longest prefix in the policy's [[schemas]]. The file need not exist.
std::optional<std::string> mapped_path(const Policy& policy, const Gate& gate,
                                       std::string_view uri);

// A catalogue in SchemaStore's format, which binds schemas to the names of files.
class Catalogue {
public:
  // An empty path gives an empty one. Throws Error.
  explicit Catalogue(const std::string& path);

  // That of the entry with the longest pattern. Empty if there is none, or two entries tie.
  std::string address_for(std::string_view path) const;
  // For an address at SchemaStore: its file beside the catalogue, or in the same checkout.
  std::optional<std::string> copy_of(std::string_view uri) const;

private:
  struct Entry {
    std::string address;
    std::vector<std::pair<Glob, size_t>> patterns{}; // each with its length
    std::vector<Glob> exceptions{};
  };

  std::string folder_;
  std::vector<Entry> entries_;
};

} // namespace assay::schema
