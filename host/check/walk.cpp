#include "check/walk.hpp"

#include "base/digest.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "check/file_result.hpp"
#include "check/selection.hpp"
#include "os/parallel.hpp"
#include "workers/host.hpp"

#include <algorithm>
#include <unordered_set>

namespace assay {
namespace {

// `usual` is the policy's key for what a caller gets who names no limit.
uint64_t limit(const Host& host, const std::string& name, const Json& arguments,
               const char* usual = nullptr) {
  uint64_t allowed = host.policy()["limits." + name].count();
  allowed = allowed == 0 && name.ends_with("bytes") ? UINT64_MAX : allowed;
  if (arguments.has(name)) {
    return std::min(allowed, arguments[name].count());
  }
  const uint64_t wanted = usual != nullptr ? host.policy()[usual].count() : 0;
  return wanted > 0 ? std::min(allowed, wanted) : allowed;
}

struct Folder {
  std::string path;
  uint64_t depth;
  bool is_listed = false;
  std::vector<Walk::File> files{};
  std::vector<Folder> folders{};
  Coverage left_out{};
};

// Lists folders ahead on every core, and then gathers them in order, so that a limit cuts at the
// same place however the threads ran.
class Walker {
public:
  Walker(const Host& host, const Control& control, const Json& arguments, Chooser choose)
      : gate_(host.gate()), control_(control), choose_(std::move(choose)),
        max_files_(limit(host, "max_files", arguments, "limits.scan_files")),
        max_depth_(limit(host, "max_depth", arguments, "limits.scan_depth")),
        bytes_left_(limit(host, "max_total_bytes", arguments, "limits.scan_total_bytes")),
        max_file_bytes_(limit(host, "max_file_bytes", arguments)) {}

  void add(const std::string& path) {
    const auto status = os::status_of(path);
    if (status && status->kind == os::FileKind::regular) {
      gather({path, *status});
      return;
    }
    // The caller must hear of a folder that it named itself.
    top_ = path;
    Folder top{path, 0};
    list(top);
    list_ahead(top);
    walk_.files.reserve(std::min<uint64_t>(files_listed_, max_files_));
    gather(top);
  }

  Walk finish() { return std::move(walk_); }

private:
  void list(Folder& folder) {
    folder.is_listed = true;
    Coverage& left_out = folder.left_out;
    const os::Descriptor opened = os::open_directory(folder.path);
    for (const auto& [name, kind] : os::list_directory(opened, folder.path)) {
      std::string path = join_path(folder.path, name);
      if (const Choice choice = choose_(top_, path, kind); choice != Choice::open) {
        left_out.hidden += choice == Choice::dot_name ? 1 : 0;
      } else if (gate_.hides_entry(path)) {
        ++left_out.withheld;
      } else if (kind == os::FileKind::directory) {
        folder.folders.push_back({std::move(path), folder.depth + 1});
      } else if (kind != os::FileKind::regular) {
        ++(kind == os::FileKind::link ? left_out.links : left_out.special);
        left_out.irregular_paths.push_back(std::move(path));
      } else if (folder.files.size() <= max_files_) {
        // A file that cannot be measured stays in the list, so that opening it reports why.
        folder.files.push_back(
            {std::move(path), os::status_in(opened, name.c_str()).value_or(os::FileStatus{})});
      }
    }
    files_listed_ += folder.files.size();
  }

  void try_to_list(Folder& folder) {
    folder.is_listed = true;
    if (folder.depth > max_depth_ || control_.should_stop()) {
      folder.left_out.truncate(folder.depth > max_depth_ ? "max_depth" : "deadline");
      return;
    }
    try {
      list(folder);
    } catch (const Error& error) {
      folder.left_out.truncate("unreadable_directory");
      folder.left_out.problems.push_back({folder.path, without_subject(error.what(), folder.path)});
    }
  }

  void list_ahead(Folder& top) {
    for (std::vector<Folder*> level{&top}; !level.empty();) {
      std::vector<Folder*> below;
      for (Folder* above : level) {
        for (Folder& folder : above->folders) {
          below.push_back(&folder);
        }
      }
      level = std::move(below);
      parallel_for(level.size(), [&](uint64_t index, uint32_t) {
        if (files_listed_ <= max_files_) {
          try_to_list(*level[index]);
        }
      });
    }
  }

  // Both return false once the limit on files is passed.
  bool gather(Folder& folder) {
    if (!folder.is_listed) {
      try_to_list(folder);
    }
    walk_.coverage.add(folder.left_out);
    std::vector<Walk::File> files = std::move(folder.files);
    return std::ranges::all_of(files, [&](Walk::File& file) { return gather(std::move(file)); }) &&
           std::ranges::all_of(folder.folders, [&](Folder& below) { return gather(below); });
  }

  bool gather(Walk::File file) {
    if (walk_.files.size() == max_files_) {
      walk_.coverage.truncate("max_files");
      return false;
    }
    if (file.status.size > max_file_bytes_) {
      file.skipped = "skipped_size_limit";
      walk_.coverage.truncate("max_file_bytes");
    } else if (file.status.size > bytes_left_) {
      file.skipped = "skipped_scan_byte_budget";
      walk_.coverage.truncate("max_total_bytes");
    } else {
      bytes_left_ -= file.status.size;
    }
    walk_.files.push_back(std::move(file));
    return true;
  }

  const Gate& gate_;
  const Control& control_;
  Chooser choose_;
  std::string top_;
  uint64_t max_files_;
  uint64_t max_depth_;
  uint64_t bytes_left_;
  uint64_t max_file_bytes_;
  std::atomic<uint64_t> files_listed_ = 0;
  Walk walk_;
};

Choice choose_without_dot_names(const std::string& /*top*/, const std::string& path,
                                os::FileKind /*kind*/) {
  return file_name(path).starts_with('.') ? Choice::dot_name : Choice::open;
}

// The dot paths that the policy's rules name: `.github/*.yml` does, and `*.yml` names none.
class NamedDotPaths {
public:
  explicit NamedDotPaths(const Policy& policy) : packing_(policy.packing()) {
    for (const Json& rule : policy["files"].items()) {
      const size_t before = folders_.size();
      for (const std::string& part : split(rule["match"].text(), '/')) {
        if (part.starts_with('.') && part != ".") {
          folders_.emplace_back(part);
        }
      }
      if (folders_.size() > before) {
        files_.push_back(Glob::anywhere(rule["match"].text()));
      }
    }
  }

  bool empty() const { return files_.empty(); }

  Choice operator()(const std::string& top, const std::string& path, os::FileKind kind) const {
    const std::string_view name = file_name(path);
    const bool is_open =
        kind == os::FileKind::directory
            ? !name.starts_with('.') || matches_any(folders_, name)
            : path.find("/.", top.size() - 1) == std::string::npos || matches_any(files_, path);
    return is_open ? Choice::open : Choice::dot_name;
  }

private:
  bool matches_any(const std::vector<Glob>& patterns, std::string_view path) const {
    return std::ranges::any_of(
        patterns, [&](const Glob& pattern) { return packing_.matches(pattern, path); });
  }

  Packing packing_;
  std::vector<Glob> folders_;
  std::vector<Glob> files_;
};

} // namespace

void Coverage::truncate(const std::string& reason) {
  if (!contains(truncation_reasons, reason)) {
    truncation_reasons.push_back(reason);
    std::sort(truncation_reasons.begin(), truncation_reasons.end());
  }
}

void Coverage::add(const Coverage& other) {
  hidden += other.hidden;
  links += other.links;
  special += other.special;
  withheld += other.withheld;
  irregular_paths.insert(irregular_paths.end(), other.irregular_paths.begin(),
                         other.irregular_paths.end());
  problems.insert(problems.end(), other.problems.begin(), other.problems.end());
  for (const std::string& reason : other.truncation_reasons) {
    truncate(reason);
  }
}

std::string Walk::digest() const {
  Digest digest;
  for (const File& file : files) {
    digest.add(file.path).add(file.skipped != nullptr ? file.skipped : file.status.identity());
  }
  return digest.hex();
}

Walk walk_folders(const Host& host, const Control& control, const std::vector<std::string>& folders,
                  const Json& arguments) {
  Walker walker(host, control, arguments, choose_without_dot_names);
  for (const std::string& folder : folders) {
    // A folder named twice, or inside another, is walked once.
    const auto covers = [&](const std::string& other) {
      const auto below = path_below(other, folder);
      return below &&
             (below->empty() ? &other < &folder
                             : !below->starts_with('.') && below->find("/.") == below->npos);
    };
    if (std::none_of(folders.begin(), folders.end(), covers)) {
      walker.add(folder);
    }
  }
  return walker.finish();
}

Walk walk_chosen(const Host& host, const Control& control, const std::vector<std::string>& folders,
                 const Json& arguments, const Chooser& choose) {
  Walker walker(host, control, arguments, choose);
  for (const std::string& folder : folders) {
    walker.add(folder);
  }
  Walk walk = walker.finish();
  // One folder may hold another, and yet leave out some of its files.
  if (std::unordered_set<std::string> seen; folders.size() > 1) {
    std::erase_if(walk.files,
                  [&](const Walk::File& file) { return !seen.insert(file.path).second; });
  }
  return walk;
}

Walk walk_for_scan(const Host& host, const Control& control,
                   const std::vector<std::string>& folders, const Json& arguments) {
  if (arguments["hidden"].is_true()) {
    return walk_chosen(host, control, folders, arguments,
                       [](const std::string&, const std::string& path, os::FileKind) {
                         return file_name(path) == ".git" ? Choice::dot_name : Choice::open;
                       });
  }
  const NamedDotPaths named(host.policy());
  return named.empty() ? walk_folders(host, control, folders, arguments)
                       : walk_chosen(host, control, folders, arguments, named);
}

} // namespace assay
