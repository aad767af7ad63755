#include "audit/walk.hpp"

#include "audit/file_result.hpp"
#include "base/digest.hpp"
#include "base/parallel.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "workers/host.hpp"

#include <algorithm>

namespace assay {
namespace {

class Walker {
public:
  Walker(const Host& host, const Control& control, const Json& arguments)
      : host_(host), control_(control), max_files_(limit("max_files", arguments)),
        max_depth_(limit("max_depth", arguments)),
        max_total_bytes_(limit("max_total_bytes", arguments)),
        max_file_bytes_(limit("max_file_bytes", arguments)) {}

  void add(const std::string& path) {
    const auto status = os::status_of(path);
    if (status && status->kind == os::FileKind::regular) {
      add_file(path);
    } else {
      // The caller must hear of a folder that it named itself.
      visit(path, os::list_directory(path), 0);
    }
  }

  Walk finish() {
    measure_files();
    uint64_t total = 0;
    for (Walk::File& file : walk_.files) {
      if (file.status.size > max_file_bytes_) {
        file.skipped = "skipped_size_limit";
        walk_.coverage.truncate("max_file_bytes");
      } else if (file.status.size > max_total_bytes_ - total) {
        file.skipped = "skipped_scan_byte_budget";
        walk_.coverage.truncate("max_total_bytes");
      } else {
        total += file.status.size;
      }
    }
    return std::move(walk_);
  }

private:
  uint64_t limit(const std::string& name, const Json& arguments) const {
    uint64_t allowed = host_.policy()["limits." + name].count();
    allowed = allowed == 0 && name.ends_with("bytes") ? UINT64_MAX : allowed;
    return arguments.has(name) ? std::min(allowed, arguments[name].count()) : allowed;
  }

  void add_file(std::string path) {
    if (walk_.files.size() < max_files_) {
      walk_.files.push_back({std::move(path)});
    } else {
      walk_.coverage.truncate("max_files");
      stopped_ = true;
    }
  }

  void visit(const std::string& folder, const std::vector<os::DirectoryEntry>& entries,
             uint64_t depth) {
    Coverage& coverage = walk_.coverage;
    std::vector<std::string> folders;
    for (const auto& [name, kind] : entries) {
      std::string path = join_path(folder, name);
      if (name.starts_with('.')) {
        ++coverage.hidden;
      } else if (host_.gate().hides_entry(path)) {
        ++coverage.withheld;
      } else if (kind == os::FileKind::regular) {
        add_file(std::move(path));
      } else if (kind == os::FileKind::directory) {
        folders.push_back(std::move(path));
      } else {
        ++(kind == os::FileKind::link ? coverage.links : coverage.special);
      }
    }
    for (const std::string& path : folders) {
      descend(path, depth + 1);
    }
  }

  void descend(const std::string& folder, uint64_t depth) {
    if (stopped_) {
      return;
    }
    if (control_.should_stop() || depth > max_depth_) {
      walk_.coverage.truncate(depth > max_depth_ ? "max_depth" : "deadline");
      return;
    }
    try {
      visit(folder, os::list_directory(folder), depth);
    } catch (const Error& error) {
      walk_.coverage.truncate("unreadable_directory");
      walk_.coverage.problems.push_back({folder, without_subject(error.what(), folder)});
    }
  }

  // A file that cannot be measured stays in the list, so that opening it reports why.
  void measure_files() {
    constexpr size_t run_size = 512;
    std::vector<Walk::File>& files = walk_.files;
    parallel_for((files.size() + run_size - 1) / run_size, [&](uint64_t run, uint32_t) {
      const size_t end = control_.should_stop() ? 0 : std::min(files.size(), (run + 1) * run_size);
      for (size_t index = run * run_size; index < end; ++index) {
        files[index].status = os::status_of(files[index].path).value_or(os::FileStatus{});
      }
    });
  }

  const Host& host_;
  const Control& control_;
  uint64_t max_files_;
  uint64_t max_depth_;
  uint64_t max_total_bytes_;
  uint64_t max_file_bytes_;
  bool stopped_ = false;
  Walk walk_;
};

} // namespace

void Coverage::truncate(const std::string& reason) {
  if (!contains(truncation_reasons, reason)) {
    truncation_reasons.push_back(reason);
    std::sort(truncation_reasons.begin(), truncation_reasons.end());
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
  Walker walker(host, control, arguments);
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

} // namespace assay
