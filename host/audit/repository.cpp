#include "audit/repository.hpp"

#include "audit/git.hpp"
#include "audit/restating.hpp"
#include "audit/selection.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "os/system.hpp"
#include "workers/host.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <map>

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

// Unchanged files stay in the walk, so that rules still see that they are there.
void skip_unchanged(const Policy& policy, const std::vector<std::string>& paths,
                    const std::string& ref, Walk& walk) {
  git::Paths changed;
  git::Paths asked;
  for (const std::string& path : paths) {
    const std::string folder = is_folder(path) ? path : parent_path(path);
    if (asked.insert(git::work_tree_of(folder).value_or(folder)).second) {
      changed.merge(git::changed_files(folder, ref));
    }
  }
  // A new rule or schema bears on old files too.
  if (std::ranges::any_of(policy.loaded_files(),
                          [&](const std::string& path) { return changed.contains(path); }) ||
      std::ranges::any_of(policy["files"].items(), [&](const Json& rule) {
        return changed.contains(rule["real_path"].text());
      })) {
    return;
  }
  for (Walk::File& file : walk.files) {
    file.skipped = changed.contains(file.path) ? file.skipped : unchanged_status;
  }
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
    skip_unchanged(host.policy(), paths, *repository.changed_since, walk);
  }
  result.scan = scan_files(host, control, std::move(walk), options);
  result.unchanged = std::erase_if(
      result.scan.files, [](const FileResult& file) { return file.reason == unchanged_status; });
  excuse_templates(host.catalog(), result.scan.files);
  return result;
}

} // namespace assay
