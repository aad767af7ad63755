#include "check/repository.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"
#include "check/git.hpp"
#include "check/own_schemas.hpp"
#include "check/packages.hpp"
#include "check/restating.hpp"
#include "check/selection.hpp"
#include "contracts/rules.hpp"
#include "os/system.hpp"
#include "workers/host.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <iterator>
#include <map>
#include <set>
#include <span>

namespace assay {
namespace {

constexpr const char* unchanged_status = "unchanged";

bool is_folder(const std::string& path) {
  return os::status_of(path).value_or(os::FileStatus{}).kind == os::FileKind::directory;
}

// As in .gitignore, a bare name counts at any depth, and a folder stands for all in it. A path
// starts at the checked folder or at the current one.
class Exclusions {
public:
  explicit Exclusions(const std::vector<std::string>& patterns) {
    for (const std::string& typed : patterns) {
      const std::string pattern(path_below(here_, typed).value_or(typed));
      if (trim(pattern).empty()) {
        fail("--exclude takes a name or a pattern, such as vendor or 'tests/**/*.json'");
      }
      const bool is_bare = pattern.find('/') >= pattern.size() - 1;
      (is_bare ? names_ : paths_).emplace_back((is_bare ? "**/" : "") + pattern + "/**");
    }
  }

  bool cover(const std::string& top, const std::string& path) const {
    const auto match = [](const std::vector<Glob>& globs, std::optional<std::string_view> below) {
      return below &&
             std::ranges::any_of(globs, [&](const Glob& glob) { return glob.matches(*below); });
    };
    const auto from_here = path_below(here_, path);
    const auto from_top = top == path ? from_here.value_or(file_name(path)) : path_below(top, path);
    return match(names_, from_top) || match(paths_, from_top) || match(paths_, from_here);
  }

private:
  std::string here_ = os::current_directory();
  std::vector<Glob> names_;
  std::vector<Glob> paths_;
};

Walk walk_repository(const Host& host, const Control& control, std::vector<std::string> paths,
                     const RepositoryOptions& options, RepositoryScan& result) {
  const Exclusions exclusions(options.exclude);
  std::atomic<uint64_t> ignored = 0;
  std::atomic<uint64_t> excluded = std::erase_if(paths, [&](const std::string& path) {
    return !is_folder(path) && exclusions.cover(path, path);
  });
  std::map<std::string, std::optional<git::Paths>> kept;
  for (const std::string& path : paths) {
    kept[path] = options.heeds_git && is_folder(path) ? git::kept_paths(path) : std::nullopt;
  }
  const auto choose = [&](const std::string& top, const std::string& path, os::FileKind kind) {
    const std::optional<git::Paths>& listed = kept.at(top);
    if (file_name(path) == ".git") {
      return Choice::pass_over;
    }
    if (listed && (!listed->contains(path) ||
                   (kind == os::FileKind::directory && os::status_of(join_path(path, ".git"))))) {
      ++ignored;
      return Choice::pass_over;
    }
    if (exclusions.cover(top, path)) {
      ++excluded;
      return Choice::pass_over;
    }
    return Choice::open;
  };
  Walk walk = walk_chosen(host, control, paths, {}, choose);
  result.ignored = ignored;
  result.excluded = excluded;
  return walk;
}

git::Paths ask_git(const std::vector<std::string>& paths, const RepositoryOptions& options,
                   RepositoryScan& result) {
  const Exclusions exclusions(options.exclude);
  git::Paths changed;
  git::Paths asked;
  for (const std::string& path : paths) {
    const std::string folder = is_folder(path) ? path : parent_path(path);
    const std::string top = git::work_tree_of(folder).value_or(folder);
    if (!asked.insert(top).second) {
      continue;
    }
    changed.merge(git::changed_files(folder, options.changed_since.value_or("HEAD")));
    for (const std::string& file : git::partly_staged_files(top)) {
      if (std::ranges::any_of(paths, [&](const std::string& named) {
            return (named == file || path_below(named, file)) && !exclusions.cover(named, file);
          })) {
        result.partly_staged.push_back(file);
      }
    }
  }
  return changed;
}

// A new rule or schema bears on old files too.
bool has_new_rules(const Policy& policy, const git::Paths& changed) {
  return std::ranges::any_of(policy.loaded_files(),
                             [&](const std::string& path) { return changed.contains(path); }) ||
         std::ranges::any_of(policy["files"].items(), [&](const Json& rule) {
           return changed.contains(rule["real_path"].text());
         });
}

// The files whose verdict may have changed: those, the other parts of their tables, the packages
// above them, and the files that they are the schemas of.
git::Paths affected_by(Host& host, Control& control, const git::Paths& changed, const Walk& walk,
                       const RepositoryOptions& repository, const InspectOptions& options) {
  const contracts::Rules rules(host.policy());
  std::set<const Json*> tables;
  for (const std::string& path : changed) {
    std::ranges::copy_if(rules.for_file(path), std::inserter(tables, tables.end()),
                         [](const Json* rule) { return (*rule)["parts"].is_true(); });
  }
  const auto is_part = [&](const std::string& path) {
    return !tables.empty() && std::ranges::any_of(rules.for_file(path), [&](const Json* rule) {
      return tables.contains(rule);
    });
  };
  const auto holds_change = [&](const std::string& folder) {
    return std::ranges::any_of(
        changed, [&](const std::string& path) { return path_below(folder, path).has_value(); });
  };
  git::Paths affected = changed;
  std::vector<std::string> others;
  for (const Walk::File& file : walk.files) {
    if (is_part(file.path) ||
        (is_package_descriptor(file.path) && holds_change(parent_path(file.path)))) {
      affected.insert(file.path);
    } else if (!changed.empty() && !changed.contains(file.path) && file.skipped == nullptr) {
      others.push_back(file.path);
    }
  }
  affected.merge(users_of_schemas(host, control, others, changed, options, repository.catalogue));
  return affected;
}

// The descriptor, and then the files of its resources. An unusable one stops no other check.
std::vector<FileResult> check_package(Host& host, Control& control, const FileResult& descriptor,
                                      const InspectOptions& options) {
  std::vector<FileResult> package{descriptor};
  try {
    check_packages(host, control, package, options);
  } catch (const Error& error) {
    control.check();
    package.front().blame(error.what());
  }
  return package;
}

// A file's verdict as a resource takes the place of the one that it got alone.
void follow_packages(Host& host, Control& control, std::vector<FileResult>& files,
                     const RepositoryOptions& repository, const InspectOptions& options) {
  const Exclusions exclusions(repository.exclude);
  std::vector<FileResult> resources;
  git::Paths replaced;
  for (FileResult& file : files) {
    if (!is_package_descriptor(file.path)) {
      continue;
    }
    std::vector<FileResult> package = check_package(host, control, file, options);
    file = std::move(package.front());
    for (FileResult& resource : std::span(package).subspan(1)) {
      if (!exclusions.cover(parent_path(file.path), resource.path)) {
        replaced.insert(resource.path);
        resources.push_back(std::move(resource));
      }
    }
  }
  // Unlike a rule, a file's own schema is not applied to it as a resource.
  const contracts::Rules rules(host.policy());
  std::erase_if(files, [&](const FileResult& file) {
    return replaced.contains(file.path) &&
           (file.contract != Contract::broken || !rules.for_file(file.path).empty());
  });
  std::ranges::move(resources, std::back_inserter(files));
}

// Whether a tag of Jinja, Go, ERB or a shell starts at this offset, or just before.
bool has_tag_at(const std::string& path, uint64_t offset) {
  std::array<char, 16> buffer{};
  const std::string_view text(buffer.data(), os::read_at(os::open_regular(path).descriptor,
                                                         offset - std::min<uint64_t>(offset, 1),
                                                         buffer.data(), buffer.size()));
  const auto holds = [&](std::string_view part) { return text.find(part) < 2; };
  const size_t name = text.find_first_not_of(" \t", text.find("{{") + 2);
  return holds("{%") || holds("<%") || holds("${") ||
         (holds("{{") && name < text.size() &&
          std::string_view("\"'{}\r\n").find(text[name]) == std::string_view::npos);
}

// A template, or something else under a text file's extension.
bool is_not_for_judging(const Catalog& catalog, const FileResult& file, const Json& first) {
  const std::string& code = first["code"].text();
  if (file.verdict == Verdict::unchecked) {
    return !first.has("rule") && (code.ends_with(".template") || code.starts_with("text."));
  }
  const Offering* format = find_named(catalog.formats(), file.format);
  return format != nullptr && format->offers("reader") && !format->details["records"].is_true() &&
         !contains(catalog.plugin(format->plugin).manifest["codes"].strings(),
                   format->name + ".template") &&
         first.has("offset") && has_tag_at(file.path, first["offset"].count());
}

void excuse_templates(const Catalog& catalog, std::vector<FileResult>& files) {
  for (FileResult& file : files) {
    if (file.has_findings && file.verdict != Verdict::valid && file.contract == Contract::none &&
        is_not_for_judging(catalog, file,
                           Json::parse_bytes(file.validation_text)["findings"].items().at(0))) {
      restate(file, Json::object({{"note", "It is a template, or not what its name says."}}));
    }
  }
}

} // namespace

RepositoryScan scan_repository(Host& host, Control& control, const std::vector<std::string>& paths,
                               const RepositoryOptions& repository, const InspectOptions& options) {
  RepositoryScan result;
  Walk walk = walk_repository(host, control, paths, repository, result);
  if (repository.changed_since) {
    if (const git::Paths changed = ask_git(paths, repository, result);
        !has_new_rules(host.policy(), changed)) {
      const git::Paths affected = affected_by(host, control, changed, walk, repository, options);
      // Unchanged files stay in the walk, so that rules still see that they are there.
      for (Walk::File& file : walk.files) {
        file.skipped = affected.contains(file.path) ? file.skipped : unchanged_status;
      }
    }
  }
  result.scan = scan_files(host, control, std::move(walk), options);
  std::vector<FileResult>& files = result.scan.files;
  excuse_templates(host.catalog(), files);
  result.without_schema_copy =
      apply_own_schemas(host, control, files, options, repository.catalogue);
  if (!options.arguments.has("schema_path")) {
    follow_packages(host, control, files, repository, options);
  }
  result.unchanged =
      std::erase_if(files, [](const FileResult& file) { return file.reason == unchanged_status; });
  return result;
}

} // namespace assay
