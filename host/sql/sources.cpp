#include "sql/sources.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"
#include "workers/host.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>

namespace assay {
namespace {

constexpr size_t signature_bytes = 64;
constexpr size_t names_listed = 30;

std::string key_of(std::string_view name) { return ascii_lower(composed(trim(name))); }

bool holds_tables(const Offering& format) {
  return format.offers("source") || format.offers("database");
}

const Offering* format_by_signature(const Catalog& catalog, const std::string& path) {
  std::string start(signature_bytes, '\0');
  start.resize(os::read_at(os::open_regular(path).descriptor, 0, start.data(), start.size()));
  return catalog.identify(without_backup_suffix(path), start).format;
}

// An extension that other programs share still counts: an encrypted or empty database must be
// listed, so that asking for it says what is wrong.
const Offering* format_by_name(const Catalog& catalog, std::string_view path) {
  const std::string extension = extension_of(path);
  for (const Offering& format : catalog.formats()) {
    if (contains(format.details["extensions"].strings(), extension) ||
        (format.offers("database") &&
         contains(format.details["shared_extensions"].strings(), extension))) {
      return holds_tables(format) ? &format : nullptr;
    }
  }
  return nullptr;
}

// For a file that the owner named, whatever its extension.
const Offering* format_of_named_file(const Catalog& catalog, const std::string& path) {
  const Offering* format = format_by_name(catalog, without_backup_suffix(path));
  if (format == nullptr && path.starts_with('/')) {
    format = format_by_signature(catalog, path);
  }
  return format != nullptr && holds_tables(*format) ? format : nullptr;
}

Source make_source(std::string_view relative, const std::string& path, const Offering& format) {
  relative = without_backup_suffix(relative);
  relative.remove_suffix(extension_of(relative).size());
  return {composed(relative), path, format.name, format.offers("database")};
}

// SQL ignores letter case, so names must differ in more than that.
void make_names_unique(std::vector<Source>& sources) {
  std::unordered_map<std::string, std::string> first_extensions(sources.size());
  std::unordered_set<std::string> with_several;
  for (const Source& source : sources) {
    const std::string extension = extension_of(source.path);
    const auto first = first_extensions.try_emplace(ascii_lower(source.name), extension).first;
    if (first->second != extension) {
      with_several.insert(first->first);
    }
  }
  std::unordered_set<std::string> taken(sources.size());
  std::vector<Source*> renamed;
  for (Source& source : sources) {
    const std::string extension = extension_of(source.path);
    if (with_several.contains(ascii_lower(source.name)) && !extension.empty()) {
      source.name += '_' + extension.substr(1);
      renamed.push_back(&source);
    } else if (!taken.insert(ascii_lower(source.name)).second) {
      renamed.push_back(&source);
    }
  }
  for (Source* source : renamed) {
    const std::string stem = source->name;
    for (int number = 2; !taken.insert(ascii_lower(source->name)).second; ++number) {
      source->name = fmt::format("{}_{}", stem, number);
    }
  }
}

class Collector {
public:
  // With `way_to`, it enters only the subfolders on the way to a source of that name.
  Collector(const Host& host, const Control& control, std::optional<std::string> way_to)
      : host_(host), control_(control), way_to_(std::move(way_to)) {}

  void add_root(const Gate::Root& root) {
    if (!host_.gate().may_read(root.path)) {
      return;
    }
    if (!root.is_file) {
      add_folder(root.path, "", host_.policy()["limits.max_depth"].integer());
    } else if (os::status_of(root.path)) {
      add(file_name(root.named), root.path, format_of_named_file(host_.catalog(), root.path));
    }
  }

  std::vector<Source> sources;

private:
  void add(std::string_view relative, const std::string& path, const Offering* format) {
    if (format != nullptr && paths_.insert(path).second) {
      sources.push_back(make_source(relative, path, *format));
    }
  }

  void add_folder(const std::string& folder, const std::string& prefix, int64_t depth_left) {
    control_.check();
    std::vector<os::DirectoryEntry> entries;
    try {
      entries = os::list_directory(folder);
    } catch (const Error&) {
      // One closed subfolder must not take the other sources with it.
      if (prefix.empty()) {
        throw;
      }
    }
    for (const auto& [name, kind] : entries) {
      const Offering* format = kind == os::FileKind::regular ? format_of_entry(name) : nullptr;
      const bool is_entered = kind == os::FileKind::directory && depth_left > 0 &&
                              (!way_to_ || way_to_->starts_with(key_of(prefix + name + '/')));
      // "~$" starts the lock file that an office program keeps beside an open workbook.
      if ((format == nullptr && !is_entered) || name.starts_with('.') || name.starts_with("~$")) {
        continue;
      }
      const std::string path = join_path(folder, name);
      if (host_.gate().hides_entry(path)) {
        continue;
      }
      if (is_entered) {
        add_folder(path, prefix + name + '/', depth_left - 1);
      } else {
        add(prefix + name, path, format);
      }
    }
  }

  const Offering* format_of_entry(const std::string& name) {
    const auto [known, is_new] = formats_.try_emplace(extension_of(name));
    if (is_new) {
      known->second = format_by_name(host_.catalog(), name);
    }
    return known->second;
  }

  const Host& host_;
  const Control& control_;
  std::optional<std::string> way_to_;
  std::unordered_set<std::string> paths_;
  std::map<std::string, const Offering*> formats_;
};

std::string choices(const std::vector<std::string>& names) {
  if (names.empty()) {
    return "the folders that grant `tables` hold no database, workbook, CSV or JSON file";
  }
  const size_t shown = std::min(names.size(), names_listed);
  return fmt::format("the sources are: {}{}",
                     join({names.begin(), names.begin() + static_cast<ptrdiff_t>(shown)}, ", "),
                     shown < names.size() ? " and more (see list_sources)" : "");
}

std::vector<Source> collect(const Host& host, const Control& control,
                            std::optional<std::string> way_to) {
  Collector collector(host, control, std::move(way_to));
  for (const Gate::Root& root : host.gate().roots()) {
    if (root.grants(Access::tables)) {
      collector.add_root(root);
    }
  }
  make_names_unique(collector.sources);
  std::ranges::sort(collector.sources, {}, &Source::name);
  return std::move(collector.sources);
}

} // namespace

std::vector<Source> list_sources(const Host& host, const Control& control) {
  return collect(host, control, std::nullopt);
}

Source find_source(const Host& host, const Control& control, const Json& name) {
  const std::string wanted = key_of(name.text());
  const auto is_named_file = [&](const Source& source) {
    return std::ranges::any_of(host.gate().roots(), [&](const Gate::Root& root) {
      return root.is_file && root.path == source.path;
    });
  };
  // Only files in like-named folders bear on each other's names, so the rest need no visit.
  std::vector<Source> sources = collect(host, control, wanted);
  std::erase_if(sources, [&](const Source& source) {
    return wanted.empty() ? !is_named_file(source) : key_of(source.name) != wanted;
  });
  if (sources.size() == 1) {
    return sources.front();
  }
  sources = list_sources(host, control);
  if (wanted.empty() && sources.size() == 1) {
    return sources.front();
  }
  std::vector<std::string> names;
  std::ranges::transform(sources, std::back_inserter(names), &Source::name);
  if (wanted.empty()) {
    fail("name a `source`; {}", choices(names));
  }
  if (wanted.starts_with('/') || wanted.find('.') != std::string::npos) {
    refuse("Refused: a source is a name, not a path or a file with its extension; {}",
           choices(names));
  }
  fail("there is no source `{}`; {}{}", cut_to_bytes(name.text(), 200), choices(names),
       did_you_mean(name.text(), names));
}

std::vector<Source> sources_of_files(const Host& host, const std::vector<std::string>& paths) {
  std::vector<Source> sources;
  for (const std::string& path : paths) {
    if (std::ranges::find(sources, path, &Source::path) != sources.end()) {
      continue;
    }
    const Offering* format = format_of_named_file(host.catalog(), path);
    if (format == nullptr) {
      fail("{}: no plugin reads tables from this kind of file; {}", path,
           path.starts_with('/') ? "see assay plugins list"
                                 : "name the format of standard input, as in --as csv");
    }
    sources.push_back(make_source(file_name(path), path, *format));
  }
  make_names_unique(sources);
  return sources;
}

} // namespace assay
