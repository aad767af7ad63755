#include "sources/source_paths.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"
#include "sources/source_files.hpp"
#include "workers/host.hpp"
#include "workers/opening.hpp"

#include <algorithm>
#include <set>

namespace assay {
namespace {

constexpr std::string_view wildcards = "*?[";
constexpr std::string_view any_depth = "**";
constexpr size_t names_listed = 20;

// The files below a folder that a pattern takes in.
class Expansion {
public:
  Expansion(Host& host, Control& control, const std::string& top, const std::string& pattern,
            const ReadingOptions& reading)
      : host_(host), formats_(host, reading), top_(top), parts_(split(pattern, '/')) {
    const Glob glob(pattern);
    walk_files(
        host, control, top,
        {[&](const std::string& folder, bool is_archive) { return enters(folder, is_archive); },
         [&](const FoundFile& file) { return glob.matches(file.relative); },
         [&](FoundFile file) { files_.push_back(std::move(file)); }});
  }

  bool is_empty() const { return files_.empty(); }

  Source source(const std::string& typed, const ReadingOptions& reading) const {
    const std::string pattern = join(parts_, "/");
    Source source{.name = {},
                  .path = pattern == any_depth ? top_ : join_path(top_, pattern),
                  .type = {},
                  .reading = reading};
    std::set<std::string_view> contents;
    for (const FoundFile& file : files_) {
      const Offering* format = formats_.by_name(file.path);
      if (!file.fault.empty() && (format != nullptr || file.relative.ends_with('/'))) {
        fail("{}: {}; without it, the table `{}` would lack rows", file.path, file.fault, typed);
      }
      if (format == nullptr) {
        source.left_out.push_back(file.relative);
        continue;
      }
      if (!contents.insert(host_.catalog().packing().without_layer(file.path)).second) {
        fail("{}: it is there both compressed and unpacked, so its rows would count twice; use a "
             "pattern that matches only one",
             file.path);
      }
      source.type = source.type.empty() ? format->name : source.type;
      source.members.push_back({file.path, file.relative});
    }
    if (files_.empty()) {
      fail("{}: {}; check the path", typed,
           pattern == any_depth ? "it holds no file" : "no file matches this pattern");
    }
    if (source.members.empty()) {
      fail("{}: {}", files_.front().path, formats_.why_none(files_.front().path));
    }
    return source;
  }

private:
  bool enters(const std::string& folder, bool is_archive) const {
    const auto depth = std::ranges::count(folder, '/') + 1;
    const auto fixed = std::ranges::find(parts_, any_depth) - parts_.begin();
    if (depth > fixed) {
      return fixed < std::ssize(parts_) && !is_archive;
    }
    return depth < std::ssize(parts_) && Glob(parts_[depth - 1]).matches(file_name(folder));
  }

  Host& host_;
  SourceFormats formats_;
  std::string top_;
  std::vector<std::string> parts_;
  std::vector<FoundFile> files_;
};

// An archive often holds unlike tables, which must not be taken for one unasked.
Source only_member_of(const Host& host, const Source& all, const std::string& typed) {
  if (all.members.size() == 1) {
    return source_of_file(host, all.members.front().path, all.reading);
  }
  std::vector<std::string> names;
  for (size_t index = 0; index < std::min(all.members.size(), names_listed); ++index) {
    names.push_back(all.members[index].label);
  }
  fail("{0}: it holds {1}: {2}{3}; name one, as in {0}/{4}, or all as one table, as in {0}/**",
       typed, counted(all.members.size(), "file"), join(names, ", "),
       names.size() < all.members.size() ? " and more" : "", names.front());
}

Source literal_source(Host& host, Control& control, const std::string& typed,
                      const std::string& path, const ReadingOptions& reading) {
  const auto expand = [&] {
    return Expansion(host, control, path, std::string(any_depth), reading);
  };
  const Packing& packing = host.catalog().packing();
  if (!path.starts_with('/')) {
    return source_of_file(host, path, reading);
  }
  if (const auto archive = packing.archive_holding(path)) {
    const std::string inside = path.substr(archive->size() + 1);
    if (inside.find_first_of("*?") != std::string::npos) {
      return Expansion(host, control, *archive, inside, reading).source(typed, reading);
    }
    if (extension_of(path).empty()) {
      if (const Expansion folder = expand(); !folder.is_empty()) {
        return folder.source(typed, reading);
      }
    }
  } else if (os::status_of(path).value_or(os::FileStatus{}).kind == os::FileKind::directory) {
    return expand().source(typed, reading);
  } else if (packing.is_archive(path)) {
    return only_member_of(host, expand().source(typed, reading), typed);
  }
  return source_of_file(host, path, reading);
}

// A name may hold the signs of a pattern, so the longest start of `typed` that exists is a path.
// Returns its real path, and the pattern that remains.
std::pair<std::string, std::string> split_pattern(const std::string& typed,
                                                  const PathResolver& resolve) {
  for (size_t end = typed.size();;) {
    const std::string start =
        end == std::string::npos ? "." : typed.substr(0, std::max<size_t>(end, 1));
    try {
      return {resolve(start), end == typed.size() ? "" : typed.substr(end + 1)};
    } catch (const Error&) {
      if (!has_wildcard(start)) {
        throw;
      }
    }
    end = start.rfind('/');
  }
}

} // namespace

bool has_wildcard(std::string_view typed) {
  return typed.find_first_of(wildcards) != std::string_view::npos;
}

std::string default_source_name(const Host& host, std::string_view typed) {
  const Catalog& catalog = host.catalog();
  std::string path = normal_path("/", typed);
  if (catalog.packing().is_archive(path)) {
    path.resize(path.size() - extension_of(path).size());
  }
  std::string name = composed(stem_of(catalog, path));
  if (name.find_first_of("*?") == std::string::npos) {
    return name;
  }
  name.resize(name.find_first_of(wildcards));
  name.resize(name.find_last_not_of("-_. =") + 1);
  return name.empty() ? default_source_name(host, parent_path(path)) : name;
}

Source source_at(Host& host, Control& control, const std::string& typed,
                 const PathResolver& resolve, const ReadingOptions& reading) {
  const auto [path, pattern] = split_pattern(typed, resolve);
  Source source = pattern.empty()
                      ? literal_source(host, control, typed, path, reading)
                      : Expansion(host, control, path, pattern, reading).source(typed, reading);
  source.name = default_source_name(host, path.starts_with('/') ? typed : path);
  if (source.name.empty()) {
    source.name = default_source_name(host, path);
  }
  return source;
}

Source source_of_file(const Host& host, const std::string& path, const ReadingOptions& reading) {
  const SourceFormats formats(host, reading);
  const Offering* format = formats.of_named_file(path);
  if (format == nullptr) {
    fail("{}: {}", path, formats.why_none(path));
  }
  return {.name = composed(stem_of(host.catalog(), path)),
          .path = path,
          .type = format->name,
          .is_database = format->offers("database"),
          .reading = reading};
}

} // namespace assay
