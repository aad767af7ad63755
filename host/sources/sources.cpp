#include "sources/sources.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"
#include "sources/server_sources.hpp"
#include "sources/source_paths.hpp"
#include "workers/host.hpp"
#include "workers/opening.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace assay {
namespace {

constexpr size_t names_listed = 30;

std::string key_of(std::string_view name) { return ascii_lower(composed(trim(name))); }

std::string name_from_root(const Catalog& catalog, std::string_view relative) {
  return composed(std::string(relative.substr(0, relative.rfind('/') + 1)) +
                  stem_of(catalog, relative));
}

// `_csv`, or `_csv_gz`.
std::string suffix_of(const Catalog& catalog, const Source& source) {
  std::string suffix = ascii_lower(
      file_name(without_backup_suffix(source.path)).substr(stem_of(catalog, source.path).size()));
  std::ranges::replace(suffix, '.', '_');
  return source.members.empty() ? suffix : "";
}

class Collector {
public:
  // With `way_to`, it enters only the subfolders on the way to a source of that name.
  Collector(Host& host, Control& control, std::optional<std::string> way_to)
      : host_(host), control_(control), formats_(host, {}), way_to_(std::move(way_to)) {}

  SourceList collect() && {
    list_.sources = server_sources(host_);
    for (const Gate::Root& root : host_.gate().roots()) {
      if (root.grants(Access::tables) && host_.gate().may_read(root.path)) {
        add_root(root);
      }
    }
    make_names_unique(host_.catalog(), list_.sources);
    std::ranges::sort(list_.sources, {}, &Source::name);
    return std::move(list_);
  }

private:
  void add_root(const Gate::Root& root) {
    if (root.is_file && !os::status_of(root.path)) {
      return;
    }
    if (root.is_file && !host_.catalog().packing().is_archive(root.path)) {
      add({std::string(file_name(root.named)), root.path}, formats_.of_named_file(root.path));
      return;
    }
    const auto enters = [&](const std::string& folder, bool) {
      return !way_to_ || way_to_->starts_with(key_of(folder + '/'));
    };
    const auto wants = [&](const FoundFile& file) {
      return !way_to_ || formats_.by_name(file.path) != nullptr;
    };
    walk_files(host_, control_, root.path, {enters, wants, [&](const FoundFile& file) {
                                              add(file, formats_.by_name(file.path));
                                            }});
  }

  void add(FoundFile file, const Offering* format) {
    if (!paths_.insert(file.path).second) {
      return;
    }
    if (format != nullptr && file.fault.empty()) {
      list_.sources.push_back({name_from_root(host_.catalog(), file.relative), file.path,
                               format->name, format->offers("database")});
    } else if (without_backup_suffix(file.path) == file.path) {
      file.fault = file.fault.empty() ? formats_.why_none(file.path) : file.fault;
      list_.unreadable.push_back(std::move(file));
    }
  }

  Host& host_;
  Control& control_;
  SourceFormats formats_;
  std::optional<std::string> way_to_;
  std::unordered_set<std::string> paths_;
  SourceList list_;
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

std::optional<Source> source_named(Host& host, Control& control, const std::string& wanted) {
  const auto is_named_file = [&](const Source& source) {
    return std::ranges::any_of(host.gate().roots(), [&](const Gate::Root& root) {
      return root.is_file && root.path == source.path;
    });
  };
  // Only files in like-named folders bear on each other's names, so the rest need no visit.
  std::vector<Source> sources = Collector(host, control, wanted).collect().sources;
  std::erase_if(sources, [&](const Source& source) {
    return wanted.empty() ? !is_named_file(source) : key_of(source.name) != wanted;
  });
  if (wanted.empty() && sources.size() != 1) {
    sources = list_sources(host, control).sources;
  }
  return sources.size() == 1 ? std::optional(std::move(sources.front())) : std::nullopt;
}

// A relative path may start at any root that grants tables.
std::string resolve_in_roots(const Gate& gate, const std::string& asked) {
  for (const Gate::Root& root : gate.roots()) {
    if (root.grants(Access::tables) && !asked.starts_with('/')) {
      try {
        return gate.resolve(join_path(root.is_file ? parent_path(root.named) : root.named, asked),
                            Access::tables);
      } catch (const Error&) {
        // If no root has it, the Gate says why below.
      }
    }
  }
  return gate.resolve(asked, Access::tables);
}

[[noreturn]] void fail_as_unknown(Host& host, Control& control, const std::string& asked) {
  std::vector<std::string> names;
  std::ranges::transform(list_sources(host, control).sources, std::back_inserter(names),
                         &Source::name);
  if (asked.empty()) {
    fail("name a `source`; {}", choices(names));
  }
  fail("there is no source `{}`; {}{}", cut_to_bytes(asked, 200), choices(names),
       did_you_mean(asked, names));
}

} // namespace

SourceList list_sources(Host& host, Control& control) {
  return Collector(host, control, std::nullopt).collect();
}

Source find_source(Host& host, Control& control, const std::string& asked,
                   const ReadingOptions& reading) {
  const std::string typed(trim(asked));
  if (std::optional<Source> server = server_source(host, typed)) {
    return std::move(*server);
  }
  if (const std::optional<Source> listed = source_named(host, control, key_of(typed))) {
    if (listed->is_server) {
      return *listed;
    }
    Source source = source_of_file(host, listed->path, reading);
    source.name = listed->name;
    return source;
  }
  if (typed.empty()) {
    fail_as_unknown(host, control, typed);
  }
  const auto resolve = [&](const std::string& path) {
    try {
      return resolve_in_roots(host.gate(), path);
    } catch (const Error& error) {
      const bool is_name = !has_wildcard(typed) && extension_of(typed).empty();
      if (is_name && host.gate().roots().empty()) {
        fail_as_unknown(host, control, typed);
      }
      if (error.kind() == Error::Kind::refused) {
        refuse("Refused: {}", error.what());
      }
      if (is_name) {
        fail_as_unknown(host, control, typed);
      }
      throw;
    }
  };
  return source_at(host, control, typed, resolve, reading);
}

void make_names_unique(const Catalog& catalog, std::vector<Source>& sources) {
  std::unordered_map<std::string, std::string> first_suffixes(sources.size());
  std::unordered_set<std::string> with_several;
  std::unordered_set<std::string> taken(sources.size());
  for (const Source& source : sources) {
    if (source.is_renamed && !taken.insert(ascii_lower(source.name)).second) {
      fail("two sources are named `{}`; for one table of several files, name their folder or a "
           "pattern",
           source.name);
    }
    const std::string suffix = source.is_renamed ? "" : suffix_of(catalog, source);
    const auto first = first_suffixes.try_emplace(ascii_lower(source.name), suffix).first;
    if (first->second != suffix) {
      with_several.insert(first->first);
    }
  }
  std::vector<Source*> clashing;
  for (Source& source : sources) {
    if (source.is_renamed) {
      continue;
    }
    if (with_several.contains(ascii_lower(source.name)) && !suffix_of(catalog, source).empty()) {
      source.name += suffix_of(catalog, source);
      clashing.push_back(&source);
    } else if (!taken.insert(ascii_lower(source.name)).second) {
      clashing.push_back(&source);
    }
  }
  for (Source* source : clashing) {
    const std::string stem = source->name;
    for (int number = 2; !taken.insert(ascii_lower(source->name)).second; ++number) {
      source->name = fmt::format("{}_{}", stem, number);
    }
  }
}

} // namespace assay
