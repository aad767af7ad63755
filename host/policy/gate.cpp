#include "policy/gate.hpp"

#include "base/error.hpp"
#include "base/look_alike.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "os/file.hpp"
#include "os/system.hpp"
#include "policy/state.hpp"

#include <algorithm>
#include <cerrno>
#include <set>

namespace assay {
namespace {

constexpr size_t max_path_size = 4096;

// The entry that a client means when it sends a name in another Unicode composition, or with bytes
// spelled `\xNN` as results show them.
std::string stored_name(const std::string& folder, const std::string& name) {
  if (is_ascii(name) && name.find("\\x") == std::string::npos) {
    return name;
  }
  const std::string wanted = composed(name);
  std::vector<std::string> found;
  for (const os::DirectoryEntry& entry : os::list_directory(folder)) {
    if (!is_ascii(entry.name) && composed(entry.name) == wanted) {
      found.push_back(entry.name);
    }
  }
  return found.size() == 1 ? found.front() : name;
}

// Throws the Error for the current errno, or one that offers an entry that looks like `name`.
[[noreturn]] void fail_as_missing(const Gate& gate, const std::string& folder,
                                  const std::string& name, std::string_view asked) {
  const int cause = errno;
  if (cause == ENOENT && gate.may_read(folder)) {
    for (const os::DirectoryEntry& entry : os::list_directory(folder)) {
      if (look_alike(entry.name, name) && gate.may_read(join_path(folder, entry.name))) {
        fail("{}: no such file or folder, but one has nearly that name, with other spaces, marks "
             "or letter case; ask for {}",
             asked, spelled_out(entry.name));
      }
    }
  }
  errno = cause;
  os::fail_on(asked);
}

bool any_holds(const std::vector<std::string>& folders, std::string_view path) {
  return std::any_of(folders.begin(), folders.end(),
                     [&](const std::string& folder) { return path_below(folder, path); });
}

} // namespace

std::string_view without_backup_suffix(std::string_view path) {
  const size_t place = path.rfind(backup_suffix);
  const bool is_backup =
      place != std::string_view::npos &&
      path.find_first_not_of(".0123456789", place + backup_suffix.size()) == std::string_view::npos;
  return is_backup ? path.substr(0, place) : path;
}

bool Gate::Root::grants(Access wanted) const { return contains(access, access_name(wanted)); }

Gate::Gate(const Policy& policy) : audience_(policy.audience()), packing_(policy.packing()) {
  const std::vector<std::string> denied = policy["deny"].strings();
  for (const Json& entry : policy["roots"].items()) {
    Root root{entry["path"].text(),
              entry["real_path"].text(),
              entry["is_file"].is_true(),
              entry["access"].strings(),
              {}};
    std::erase_if(root.access, [&](const std::string& name) { return contains(denied, name); });
    for (const std::string& pattern : entry["exclude"].strings()) {
      // As in .gitignore, a bare name counts at any depth.
      const bool is_bare = pattern.find('/') >= pattern.size() - 1;
      root.exclude.push_back(is_bare ? Glob::anywhere(pattern) : Glob(pattern));
    }
    by_name_.emplace(root.named, roots_.size());
    by_path_.emplace(root.path, roots_.size());
    if (!root.exclude.empty()) {
      excluding_.emplace(root.path, roots_.size());
    }
    for (const std::string& name : root.access) {
      first_granting_.try_emplace(name, roots_.size());
    }
    roots_.push_back(std::move(root));
  }
  if (audience_ == Audience::client) {
    for (const std::string& pattern : policy["secrets"].strings()) {
      secrets_.push_back(Glob::anywhere(pattern));
    }
  }

  private_paths_.push_back(os::settled_path(os::state_directory()));
  private_paths_.push_back(token_key_path(policy));
  if (const std::string& token_file = policy["server.token_file"].text(); !token_file.empty()) {
    private_paths_.push_back(os::settled_path(token_file));
  }
  log_path_ = audit_log_path(policy);
  protected_paths_ = policy.loaded_files();
  protected_paths_.emplace_back("/etc/assay");
  for (const Json& rule : policy["files"].items()) {
    if (rule.has("real_path")) {
      protected_paths_.push_back(rule["real_path"].text());
    }
  }
  for (const char* part : {"lib/assay", "share/assay", "bin/assay"}) {
    protected_paths_.push_back(join_path(os::install_prefix(), part));
  }
  for (const std::string& folder : policy["plugin_dirs"].strings()) {
    protected_paths_.push_back(os::settled_path(folder));
  }
}

template <typename Test>
const Gate::Root* Gate::find_holder(const RootIndex& index, std::string_view path,
                                    Test test) const {
  while (!index.empty() && path.starts_with('/')) {
    for (auto [at, end] = index.equal_range(path); at != end; ++at) {
      if (test(roots_[at->second])) {
        return &roots_[at->second];
      }
    }
    path = path == "/" ? "" : path.substr(0, std::max<size_t>(path.rfind('/'), 1));
  }
  return nullptr;
}

bool Gate::grants(Access access) const { return first_granting_.contains(access_name(access)); }

std::string Gate::resolve(std::string_view asked, Access access) const {
  // At the command line, blanks around a name are part of it.
  asked = audience_ == Audience::client ? trim(asked) : asked;
  if (asked.empty() || asked.size() > max_path_size || asked.find('\0') != std::string_view::npos) {
    fail("a path must have 1 to {} characters and no NUL", max_path_size);
  }
  if (!grants(access)) {
    refuse("{}: the policy grants `{}` access nowhere", asked, access_name(access));
  }
  const Root& first = roots_[first_granting_.find(access_name(access))->second];
  const std::string base = first.is_file ? parent_path(first.path) : first.path;
  const std::string wanted = inside_roots(os::absolute_path(base, asked), asked);
  require(wanted, access, asked);

  std::string path = "/";
  const std::vector<std::string> names = split(wanted.substr(1), '/');
  bool exists = true;
  for (const std::string& name : names) {
    std::string next = join_path(path, name);
    auto status = os::status_of(next);
    if (!status && exists && may_read(path)) {
      next = join_path(path, stored_name(path, name));
      status = os::status_of(next);
    }
    if (status && status->kind == os::FileKind::link) {
      refuse("{}: `{}` is a symbolic link, and links below a root are not followed; use the real "
             "path, if it is inside a root",
             asked, name);
    }
    exists = status.has_value();
    if (!exists && access != Access::output) {
      fail_as_missing(*this, path, name, asked);
    }
    path = std::move(next);
    if (&name != &names.back() && exists && status->kind == os::FileKind::regular &&
        packing_.is_archive(path)) {
      if (access == Access::repair || access == Access::output) {
        refuse("{}: Assay writes nothing inside an archive; unpack it first", asked);
      }
      path = join_path(path, join({names.begin() + (&name - names.data()) + 1, names.end()}, "/"));
      break;
    }
  }
  if (path != wanted) {
    require(path, access, asked);
  }
  return path;
}

// `path` with a root's own links resolved.
std::string Gate::inside_roots(const std::string& path, std::string_view asked) const {
  const Root* through = find_holder(by_name_, path, [](const Root&) { return true; });
  if (through == nullptr || through->named == through->path) {
    return path;
  }
  if (os::real_path_if_exists(through->named) != through->path) {
    refuse("{}: the root {} no longer leads where it did when Assay started; restart Assay", asked,
           through->named);
  }
  return normal_path(through->path, *path_below(through->named, path));
}

void Gate::require(const std::string& path, Access access, std::string_view asked) const {
  if (find_holder(by_path_, path, [&](const Root& root) { return root.grants(access); }) ==
      nullptr) {
    refuse("{}: outside the roots that grant `{}` access; use a path in: {}", asked,
           access_name(access), roots_granting(access));
  }
  if (hides(path)) {
    refuse("{}: withheld by the policy (`exclude` or `secrets`); only its owner can change that",
           asked);
  }
  if ((access == Access::repair || access == Access::output) && is_protected(path)) {
    refuse("{}: no tool writes a policy, a plugin, the audit log or a backup; choose another file",
           asked);
  }
}

bool Gate::hides_entry(std::string_view path) const {
  const std::string_view original = without_backup_suffix(path);
  const auto excludes = [&](const Root& root) {
    const std::string_view below = path_below(root.path, original).value_or("");
    return !below.empty() && std::ranges::any_of(root.exclude, [&](const Glob& pattern) {
      return packing_.matches(pattern, below);
    });
  };
  if (find_holder(excluding_, original, excludes) != nullptr) {
    return true;
  }
  const std::string_view inner = without_backup_suffix(packing_.without_layer(original));
  return audience_ == Audience::client &&
         (is_private(path) ||
          std::any_of(secrets_.begin(), secrets_.end(), [&](const Glob& pattern) {
            return pattern.matches(original) || (inner != original && pattern.matches(inner));
          }));
}

bool Gate::hides(std::string_view path) const {
  if (audience_ != Audience::client && excluding_.empty()) {
    return false;
  }
  for (; !path.empty(); path = path.substr(0, path.rfind('/'))) {
    if (hides_entry(path)) {
      return true;
    }
  }
  return false;
}

bool Gate::is_protected(const std::string& path) const {
  return without_backup_suffix(path) != path || any_holds(protected_paths_, path) ||
         is_private(path);
}

bool Gate::is_private(std::string_view path) const {
  // The log has its head and its rotated files beside it.
  const bool is_log = path.starts_with(log_path_) &&
                      (path.size() == log_path_.size() || path[log_path_.size()] == '.');
  return is_log || any_holds(private_paths_, path);
}

bool Gate::may_read(const std::string& path) const {
  return find_holder(by_path_, path, [](const Root& root) { return !root.access.empty(); }) !=
             nullptr &&
         !hides(path);
}

std::vector<std::string> Gate::readable_folders() const {
  std::vector<std::string> folders;
  std::set<std::string> taken;
  for (const Root& root : roots_) {
    // A file's whole folder, as a database has files beside it and editors replace what they save.
    std::string folder = root.is_file ? parent_path(root.path) : root.path;
    std::string above = folder;
    while (above.size() > 1 && !taken.contains(above)) {
      above = parent_path(above);
    }
    if (!root.access.empty() && !taken.contains(above)) {
      taken.insert(folder);
      folders.push_back(std::move(folder));
    }
  }
  return folders;
}

std::string Gate::roots_granting(Access access) const {
  std::vector<std::string> names;
  for (const Root& root : roots_) {
    if (root.grants(access)) {
      names.push_back(root.named);
    }
  }
  return join(names, ", ");
}

} // namespace assay
