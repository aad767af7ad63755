#include "check/git.hpp"

#include "base/error.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "os/file.hpp"
#include "os/program.hpp"

namespace assay::git {
namespace {

// A hook's variables would point git at another folder, and a monitor is a program that the
// repository names.
os::ProgramOutput run(const std::string& folder, std::vector<std::string> words) {
  words.insert(words.begin(),
               {"env", "-u", "GIT_DIR", "-u", "GIT_WORK_TREE", "-u", "GIT_INDEX_FILE", "LC_ALL=C",
                "git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", folder});
  return os::run_program(std::move(words));
}

void add_listed(const std::string& folder, const os::ProgramOutput& listing, Paths& paths) {
  if (!listing.succeeded) {
    fail("{}: git cannot list its files: {}\nMend that, or check all files with --no-ignore and "
         "no --changed",
         folder, trim(listing.err));
  }
  for (const std::string& name : split(listing.out, '\0')) {
    if (!name.empty()) {
      paths.insert(normal_path(folder, name));
    }
  }
}

} // namespace

std::optional<std::string> work_tree_of(std::string folder) {
  for (; !os::status_of(join_path(folder, ".git")); folder = parent_path(folder)) {
    if (folder == "/") {
      return std::nullopt;
    }
  }
  return folder;
}

std::optional<Paths> kept_paths(const std::string& folder) {
  if (!work_tree_of(folder)) {
    return std::nullopt;
  }
  const auto listing =
      run(folder, {"ls-files", "-z", "--cached", "--others", "--exclude-standard"});
  if (listing.succeeded ? listing.out.empty()
                        : listing.err.starts_with("fatal: not a git repository")) {
    return std::nullopt;
  }
  Paths files;
  add_listed(folder, listing, files);
  Paths folders;
  for (const std::string& file : files) {
    std::string above = parent_path(file);
    while (above.size() > folder.size() && folders.insert(above).second) {
      above = parent_path(above);
    }
  }
  files.merge(folders);
  return files;
}

Paths changed_files(const std::string& folder, const std::string& ref) {
  const auto top = work_tree_of(folder);
  if (!top) {
    fail("{}: it is in no git repository; leave --changed out", folder);
  }
  if (ref.empty() || ref.starts_with('-')) {
    fail("--changed takes a branch, a tag or a commit, such as origin/main");
  }
  Paths paths;
  add_listed(*top, run(*top, {"ls-files", "-z", "--others", "--exclude-standard"}), paths);
  if (const auto base = run(*top, {"merge-base", ref, "HEAD"}); base.succeeded) {
    add_listed(*top,
               run(*top, {"diff", "-z", "--name-only", "--no-renames", "--no-ext-diff",
                          std::string(trim(base.out)), "--"}),
               paths);
  } else if (ref == "HEAD") {
    // Before the first commit, all is new.
    add_listed(*top, run(*top, {"ls-files", "-z", "--cached"}), paths);
  } else {
    fail("{}: git knows no commit that `{}` shares with HEAD; correct the name, or fetch its "
         "history if the clone is shallow",
         *top, ref);
  }
  return paths;
}

Paths partly_staged_files(const std::string& top) {
  const auto differences = [&](const char* side) {
    Paths paths;
    add_listed(top, run(top, {"diff", "-z", "--name-only", "--no-renames", "--no-ext-diff", side}),
               paths);
    return paths;
  };
  Paths staged = differences("--cached");
  const Paths edited = staged.empty() ? Paths() : differences("--");
  std::erase_if(staged, [&](const std::string& path) { return !edited.contains(path); });
  return staged;
}

} // namespace assay::git
