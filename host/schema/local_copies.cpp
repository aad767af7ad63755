#include "schema/local_copies.hpp"

#include "base/error.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "os/file.hpp"
#include "policy/gate.hpp"
#include "schema/uri.hpp"

#include <algorithm>

namespace assay::schema {
namespace {

constexpr size_t max_catalogue_bytes = size_t{32} << 20U;
constexpr size_t max_spellings = 256;

// `rest` is the end of an address, which often leaves out the extension.
std::optional<std::string> file_below(const std::string& folder, std::string_view rest) {
  const std::string path = normal_path(folder, "./" + percent_decoded(rest));
  if (!path_below(folder, path) || path.find('\0') != std::string::npos) {
    return std::nullopt;
  }
  return path != folder && !os::status_of(path) && os::status_of(path + ".json") ? path + ".json"
                                                                                 : path;
}

// `*.yml` and `*.yaml` for `*.{yml,yaml}`.
void add_spellings(const std::string& pattern, std::vector<std::string>& spellings) {
  const size_t close = pattern.find('}');
  const size_t open = close == std::string::npos ? close : pattern.rfind('{', close);
  if (open == std::string::npos) {
    spellings.push_back(pattern);
    return;
  }
  for (const std::string& choice : split(pattern.substr(open + 1, close - open - 1), ',')) {
    if (spellings.size() < max_spellings) {
      add_spellings(std::string(pattern).replace(open, close - open + 1, choice), spellings);
    }
  }
}

} // namespace

std::optional<std::string> mapped_path(const Policy& policy, const Gate& gate,
                                       std::string_view uri) {
  std::optional<std::string> found;
  size_t longest = 0;
  for (const Json& entry : policy["schemas"].items()) {
    const std::string& prefix = entry["prefix"].text();
    if (prefix.size() >= longest && uri.starts_with(prefix)) {
      auto path = file_below(os::real_path(entry["folder"].text()), uri.substr(prefix.size()));
      if (path && !gate.hides(*path)) {
        found = std::move(path);
        longest = prefix.size();
      }
    }
  }
  return found;
}

Catalogue::Catalogue(const std::string& path) {
  if (path.empty()) {
    return;
  }
  const std::string text = os::read_small_file(path, max_catalogue_bytes);
  Json catalogue;
  try {
    catalogue = Json::parse(text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text);
  } catch (const Error& error) {
    fail("{}: the catalogue is not JSON: {}; get it again", path, error.what());
  }
  if (!catalogue["schemas"].is_array()) {
    fail("{}: it has no list of `schemas`; name SchemaStore's catalog.json, or one like it", path);
  }
  folder_ = parent_path(os::real_path(path));
  const std::string base = file_uri(os::real_path(path));
  for (const Json& schema : catalogue["schemas"].items()) {
    const std::string& url = schema["url"].text();
    Entry entry{resolve_uri(base, url) + url.substr(std::min(url.find('#'), url.size()))};
    std::vector<std::string> patterns;
    for (const std::string& pattern : schema["fileMatch"].strings()) {
      add_spellings(pattern, patterns);
    }
    for (const std::string& pattern : patterns) {
      if (pattern.starts_with('!')) {
        entry.exceptions.emplace_back("**/" + pattern.substr(1));
      } else if (!pattern.empty()) {
        entry.patterns.emplace_back(Glob("**/" + pattern),
                                    pattern.size() - std::ranges::count(pattern, '*'));
      }
    }
    if (!url.empty()) {
      entries_.push_back(std::move(entry));
    }
  }
}

std::string Catalogue::address_for(std::string_view path) const {
  std::string address;
  size_t longest = 0;
  for (const Entry& entry : entries_) {
    for (const auto& [pattern, length] : entry.patterns) {
      if (length >= longest && pattern.matches(path) &&
          std::ranges::none_of(entry.exceptions,
                               [&](const Glob& exception) { return exception.matches(path); })) {
        address = length > longest || address == entry.address ? entry.address : "";
        longest = length;
      }
    }
  }
  return address;
}

std::optional<std::string> Catalogue::copy_of(std::string_view uri) const {
  const UriParts parts(uri);
  if (folder_.empty() ||
      !contains({"json.schemastore.org", "www.schemastore.org"}, parts.authority.value_or(""))) {
    return std::nullopt;
  }
  for (const char* place : {".", "schemas", "../../schemas/json"}) {
    if (auto path = file_below(normal_path(folder_, place), file_name(parts.path));
        path && os::status_of(*path)) {
      return path;
    }
  }
  return std::nullopt;
}

} // namespace assay::schema
