#include "contracts/references.hpp"

#include "base/glob.hpp"
#include "base/paths.hpp"
#include "base/reads.hpp"
#include "base/text.hpp"
#include "contracts/table_file.hpp"
#include "os/file_version.hpp"

#include <algorithm>
#include <list>

namespace assay::contracts {
namespace {

// Each file of a large drop asks the same. A worker runs one job at a time.
const std::vector<std::string>& paths_matching(const std::string& pattern) {
  struct Listing {
    os::FileVersion version;
    std::vector<std::string> paths;
  };
  constexpr size_t most_kept = 16;
  static std::map<std::string, Listing> kept;
  const std::string folder = parent_path(pattern);
  if (const auto known = kept.find(pattern);
      known != kept.end() && known->second.version.still_holds_for(folder)) {
    return known->second.paths;
  }
  if (kept.size() >= most_kept) {
    kept.clear();
  }
  Listing listing{os::current_version(folder), {}};
  const Glob glob(file_name(pattern));
  for (const os::DirectoryEntry& entry : os::list_directory(folder)) {
    if (!entry.name.starts_with('.') && glob.matches(entry.name)) {
      listing.paths.push_back(join_path(folder, entry.name));
    }
  }
  return kept.insert_or_assign(pattern, std::move(listing)).first->second.paths;
}

class Finder {
public:
  Finder(const JobContext& context, const Binding& binding)
      : context_(context), binding_(binding) {}

  std::vector<std::string> matching(const std::string& pattern) const {
    const std::string whole = beside(binding_.path, pattern);
    const std::string folder = parent_path(whole);
    if (whole.empty() || !may_read(folder) || !os::status_of(folder)) {
      return {};
    }
    return usable(paths_matching(whole));
  }

  std::vector<std::string> named(const std::string& neighbour, const std::string& name) const {
    const std::string bare = beside(neighbour, name);
    if (bare.empty()) {
      return {};
    }
    std::vector<std::string> candidates{bare};
    for (const Offering& format : context_.catalog().formats()) {
      for (const char* list : {"extensions", "shared_extensions"}) {
        for (const Json& extension : format.details[list].items()) {
          candidates.push_back(bare + extension.text());
        }
      }
    }
    candidates = usable(std::move(candidates));
    if (candidates.size() > 1) {
      fail("the foreign key's resource `{}` could be any of {}; give it its extension", name,
           join(candidates, ", "));
    }
    return candidates;
  }

  // Whether all are there.
  bool finds(const std::vector<std::string>& paths) const {
    return !paths.empty() && std::ranges::all_of(paths, [&](const std::string& path) {
      return may_read(path) && os::status_of(path).has_value();
    });
  }

private:
  // Empty if there is no such place, as beside standard input.
  static std::string beside(const std::string& neighbour, const std::string& name) {
    return neighbour.starts_with('/') && name.find('\0') == std::string::npos
               ? normal_path(parent_path(neighbour), name)
               : "";
  }

  bool may_read(const std::string& path) const {
    return may_refer_to(context_, binding_.schema.author, path);
  }

  std::vector<std::string> usable(std::vector<std::string> paths) const {
    std::erase_if(paths, [&](const std::string& path) {
      const Catalog& catalog = context_.catalog();
      return !TableFile::holds_tables(
                 catalog.format_for_name(catalog.packing().without_layer(path))) ||
             !may_read(path) || !os::status_of(path);
    });
    return paths;
  }

  const JobContext& context_;
  const Binding& binding_;
};

const KnownTable* known_table(const Binding& binding, const std::string& name) {
  const auto found = std::ranges::find_if(binding.known_tables, [&](const KnownTable& table) {
    return find_name(table.names, name).has_value();
  });
  return found == binding.known_tables.end() ? nullptr : &*found;
}

} // namespace

std::vector<std::string> names_of(const Binding& binding, const std::string& name) {
  const KnownTable* known = known_table(binding, name);
  return known != nullptr ? known->names : std::vector{name};
}

std::optional<uint32_t> table_among(const std::vector<std::string>& tables, const Binding& binding,
                                    const std::string& name) {
  for (const std::string& each : names_of(binding, name)) {
    if (const auto index = find_name(tables, each)) {
      return index;
    }
  }
  return std::nullopt;
}

Resource find_resource(const JobContext& context, const Binding& binding, const std::string& name) {
  const Finder finder(context, binding);
  if (const auto bound = binding.schema.resources.find(name);
      bound != binding.schema.resources.end()) {
    return {finder.matching(bound->second)};
  }
  const KnownTable* known = known_table(binding, name);
  const auto found = [&](std::vector<std::string> paths) {
    return known != nullptr ? Resource{std::move(paths), "", known->table, known->reading}
                            : Resource{std::move(paths)};
  };
  if (known != nullptr && finder.finds(known->paths)) {
    return found(known->paths);
  }
  for (const std::string& each : names_of(binding, name)) {
    std::vector<std::string> paths = finder.named(binding.path, each);
    // A contract takes `orders-10.csv` for its table `orders`, wherever it meets it.
    if (paths.empty() && known != nullptr) {
      paths = finder.matching(each + "[-_ ][0-9]*");
    }
    if (!paths.empty()) {
      return found(std::move(paths));
    }
  }
  std::vector<std::string> alike =
      finder.matching(name.substr(0, name.size() - extension_of(name).size()) + "[-_. 0-9]*");
  std::erase(alike, binding.path);
  return {finder.named(binding.schema.path, name), alike.empty() ? "" : alike.back()};
}

SharedKeys kept_keys(const std::vector<std::string>& paths, std::string spelling,
                     const std::function<SharedKeys()>& read) {
  // Beside the last one read, however large that is.
  constexpr size_t most_bytes = size_t{256} << 20U;
  using Entry = std::pair<std::string, SharedKeys>;
  static std::list<Entry> kept; // the last used first
  bool is_settled = true;
  for (const std::string& path : paths) {
    const os::FileVersion version = os::awaited_version(path);
    spelling.append(1, '\0').append(path).append(1, '\0').append(version.identity);
    is_settled = is_settled && version.is_settled;
    job_reads().add(path);
  }
  if (const auto known = std::ranges::find(kept, spelling, &Entry::first); known != kept.end()) {
    kept.splice(kept.begin(), kept, known);
    return known->second;
  }
  size_t bytes = 0;
  kept.remove_if(
      [&](const Entry& entry) { return (bytes += entry.second->memory()) > most_bytes; });
  SharedKeys keys = read();
  if (keys && is_settled) {
    kept.emplace_front(std::move(spelling), keys);
  }
  return keys;
}

} // namespace assay::contracts
