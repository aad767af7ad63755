#include "baseline/verify.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"
#include "baseline/baseline.hpp"
#include "baseline/drift.hpp"
#include "baseline/server_tables.hpp"
#include "check/batches.hpp"
#include "check/scan.hpp"
#include "diff/change_list.hpp"
#include "os/parallel.hpp"
#include "sources/server_sources.hpp"
#include "workers/host.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>

namespace assay::baseline {
namespace {

constexpr std::array difference_kinds{"changed", "resaved", "added", "missing", "moved"};

constexpr std::string_view unchecked_kind = "not_checked";

enum class ChangeLevel : uint8_t { error, warning, note };

struct Change {
  std::string path;
  const char* kind = "changed";
  ChangeLevel level = ChangeLevel::warning;
  std::string message{};
  std::string from{};
  Json::Array drift{};

  Json to_json() const {
    constexpr std::array names{"error", "warning", "note"};
    Json json = Json::object({{"path", path},
                              {"kind", kind},
                              {"severity", names.at(static_cast<size_t>(level))},
                              {"message", message}});
    if (!from.empty()) {
      json.set("from", from);
    }
    if (!drift.empty()) {
      json.set("drift", drift);
    }
    return json;
  }
};

// Nothing unless both entries say what the file holds.
std::optional<ChangeList> account_of(const Json& before, const Json& after) {
  const bool are_documents = before.has("document") && after.has("document");
  ChangeList of_values;
  of_values.add_document(before["document"], after["document"]);
  if (!before.has("tables") || !after.has("tables")) {
    return are_documents ? std::optional(of_values) : std::nullopt;
  }
  ChangeList of_tables;
  const Json none;
  for (const auto& [old_index, new_index] : pair_tables(table_names(before), table_names(after))) {
    const Json& old_table = old_index ? before["tables"].items()[*old_index] : none;
    const Json& new_table = new_index ? after["tables"].items()[*new_index] : none;
    of_tables.add_table(old_table, new_table);
    if (old_table["spelling"] != new_table["spelling"]) {
      of_tables.add_respelling();
    }
  }
  // A document may hold more than its tables.
  return are_documents && !(of_values.has_changes() && of_tables.has_changes()) ? of_values
                                                                                : of_tables;
}

Change change_of_contents(const std::string& name, const Json& before, const Json& after) {
  if (const auto account = account_of(before, after)) {
    Change change{.path = name, .message = account->sentence(name, "was saved again with")};
    if (account->is_same()) {
      change.kind = "resaved";
      change.level = ChangeLevel::note;
    } else if (account->is_grave()) {
      change.level = ChangeLevel::error;
    }
    return change;
  }
  std::string message = name + " changed";
  if (before.has("size") && before["size"] != after["size"]) {
    message += fmt::format(" ({} to {} bytes)", with_commas(before["size"].count()),
                           with_commas(after["size"].count()));
  }
  if (before["verdict"].text() == "invalid" && after["verdict"].text() == "valid") {
    message += ", and is valid now";
  } else if (before["verdict"].text() == "valid" && after["verdict"].text() != "valid") {
    message += ", and can no longer be checked";
  } else if (before.has("tables") && !after.has("tables")) {
    return {name, "changed", ChangeLevel::error,
            message + ", and can no longer be read as a table"};
  }
  return {.path = name, .message = message};
}

class Verifier {
public:
  Verifier(Host& host, Control& control, const Check& check, Baseline baseline)
      : host_(host), control_(control), check_(check), baseline_(std::move(baseline)) {}

  void run() {
    Walk walk = walk_without(host_, control_, check_.folder, check_.baseline);
    for (const std::string& reason : walk.coverage.truncation_reasons) {
      saw_every_name_ = saw_every_name_ && reason.ends_with("bytes");
    }
    scan_ = scan_files(host_, control_, std::move(walk), {.judges = false});
    std::ranges::sort(scan_.files, {}, &FileResult::path);
    for (const FileResult& file : scan_.files) {
      found_.emplace(file.path, Found{&file});
    }
    for (const auto& [path, error] : scan_.coverage.problems) {
      leave_unchecked(path, error, "unreadable_directory");
    }
    const std::string base = baseline_.is_list ? base_of_list() : check_.folder;
    for (const Json& entry : baseline_.files) {
      look_for(normal_path(base, entry["path"].text()), entry);
    }
    sort_out_newcomers();
    explain();
  }

  void run(const Source& server) {
    std::map<std::string, Json> tables;
    for (const Json& entry : record(host_, control_, server).files) {
      tables.emplace(entry["path"].text(), entry);
    }
    for (const Json& before : baseline_.files) {
      const std::string& name = before["path"].text();
      if (const auto after = tables.extract(name); !after.empty()) {
        ++recorded_;
        compare_figures(name, before, after.mapped());
      } else if (server.table.empty()) {
        ++recorded_;
        add({name, "missing", ChangeLevel::error, name + " is missing, or is no longer granted"});
      }
    }
    for (const auto& [name, entry] : tables) {
      add({name, "added", ChangeLevel::warning, name + " is new"});
    }
  }

  void add(Change change) { changes_.push_back(std::move(change)); }
  Coverage& coverage() { return scan_.coverage; }

  Json result(const Json& signature) {
    for (Change& change : changes_) {
      if (check_.drift && change.level == ChangeLevel::warning && change.kind != unchecked_kind) {
        change.level = ChangeLevel::note;
      }
    }
    std::ranges::stable_sort(changes_, [](const Change& left, const Change& right) {
      return std::tie(left.level, left.path) < std::tie(right.level, right.path);
    });
    const std::vector<std::string>& reasons = scan_.coverage.truncation_reasons;
    Json summary = Json::object({{"matches", changes_.empty() && reasons.empty()},
                                 {"files_recorded", recorded_},
                                 {"unchanged", unchanged_}});
    const auto count = [&](std::string_view kind) {
      return std::ranges::count_if(changes_, [&](const Change& one) { return one.kind == kind; });
    };
    for (const char* kind : difference_kinds) {
      summary.set(kind, count(kind));
    }
    summary.set("not_checked", count(unchecked_kind) + withheld_);
    summary.set("errors", std::ranges::count(changes_, ChangeLevel::error, &Change::level));
    if (check_.drift) {
      summary.set("drifted", Json(summary["errors"]));
    }
    summary.set("truncated", !reasons.empty());
    summary.set("truncation_reasons", reasons);
    Json result = Json::object({{"root", check_.folder},
                                {"baseline", check_.baseline},
                                {"signature", signature},
                                {"summary", std::move(summary)}});
    if (check_.drift && !baseline_.has_statistics) {
      result.set("note", "The baseline is of version 1, so ranges, means and categories were not "
                         "compared; save it again to have them.");
    }
    Json& changes = result.set("changes", Json::array());
    for (const Change& change : changes_) {
      changes.push(change.to_json());
    }
    return result;
  }

private:
  struct Found {
    const FileResult* file;
    bool is_recorded = false;
  };

  std::string name_of(std::string_view path) const {
    return std::string(path_below(check_.folder, path).value_or(path));
  }

  // A list is made in the folder, beside the list or above the folder: take what fits most paths.
  std::string base_of_list() const {
    const std::array bases{check_.folder, parent_path(check_.baseline), parent_path(check_.folder)};
    return *std::ranges::max_element(bases, {}, [&](const std::string& base) {
      return std::ranges::count_if(baseline_.files, [&](const Json& entry) {
        return found_.contains(normal_path(base, entry["path"].text()));
      });
    });
  }

  void leave_unchecked(const std::string& path, std::string_view why, const std::string& reason) {
    scan_.coverage.truncate(reason);
    add({name_of(path), "not_checked", ChangeLevel::warning,
         fmt::format("{} was not checked: {}", name_of(path), why)});
  }

  // False, with a change that says so, for a file that a limit or an error kept from being read.
  bool was_read(const FileResult& file) {
    if (file.verdict == Verdict::error) {
      leave_unchecked(file.path, file.reason, "unreadable_file");
    } else if (file.verdict == Verdict::skipped) {
      add({name_of(file.path), "not_checked", ChangeLevel::warning,
           fmt::format("{} was not checked: {}", name_of(file.path), file.reason)});
    }
    return file.verdict != Verdict::error && file.verdict != Verdict::skipped;
  }

  void look_for(const std::string& path, const Json& entry) {
    if (path == check_.baseline) {
      return;
    }
    ++recorded_;
    const auto found = found_.find(path);
    if (found == found_.end()) {
      account_for_absent(path, entry);
      return;
    }
    found->second.is_recorded = true;
    const FileResult& file = *found->second.file;
    if (!was_read(file)) {
      return;
    }
    if (file.sha256 == ascii_lower(entry["sha256"].text())) {
      ++unchanged_;
    } else {
      to_explain_.emplace_back(&file, &entry);
    }
  }

  // Only what the walk would have met can be called missing.
  void account_for_absent(const std::string& path, const Json& entry) {
    const auto below = path_below(check_.folder, path);
    if (!below) {
      scan_.coverage.truncate("outside_folder");
      const std::string& written = entry["path"].text();
      add({written, "not_checked", ChangeLevel::warning,
           written + " was not checked: it is outside the folder"});
    } else if (host_.gate().hides(path)) {
      scan_.coverage.truncate("policy");
      ++withheld_;
    } else if (below->starts_with('.') || below->find("/.") != below->npos) {
      leave_unchecked(path, "names that start with a dot are not opened", "dot_name");
    } else if (!saw_every_name_) {
      add({name_of(path), "not_checked", ChangeLevel::warning,
           name_of(path) + " was not checked: it is missing, or the scan did not reach it"});
    } else {
      gone_.emplace(std::pair{ascii_lower(entry["sha256"].text()), std::string(file_name(path))},
                    name_of(path));
    }
  }

  bool take_as_moved(const FileResult& file, bool keeps_name) {
    const std::string name(keeps_name ? file_name(file.path) : "");
    const auto old = gone_.lower_bound({file.sha256, name});
    // Empty files are all alike, so only their names can tie them.
    if (old == gone_.end() || old->first.first != file.sha256 ||
        (keeps_name ? old->first.second != name : file.size == 0)) {
      return false;
    }
    add({name_of(file.path), "moved", ChangeLevel::note,
         fmt::format("{} moved to {}", old->second, name_of(file.path)), old->second});
    gone_.erase(old);
    return true;
  }

  void sort_out_newcomers() {
    std::vector<const FileResult*> newcomers;
    for (const FileResult& file : scan_.files) {
      if (!found_.at(file.path).is_recorded && was_read(file) && !take_as_moved(file, true)) {
        newcomers.push_back(&file);
      }
    }
    for (const FileResult* file : newcomers) {
      if (!take_as_moved(*file, false)) {
        to_explain_.emplace_back(file, nullptr);
      }
    }
    const char* or_link = scan_.coverage.links > 0 ? ", or is behind a link" : "";
    for (const auto& [key, name] : gone_) {
      add({name, "missing", ChangeLevel::error, fmt::format("{} is missing{}", name, or_link)});
    }
  }

  // The only files that are parsed.
  void explain() {
    std::vector<FileResult> files;
    for (const auto& [file, entry] : to_explain_) {
      files.push_back({file->path, file->size});
    }
    if (!inspect_files(host_, control_, files, {.hash = false, .arguments = baseline_.reading})) {
      scan_.coverage.truncate("deadline");
    }
    Json::Array contents = baseline_.is_list
                               ? Json::Array(files.size())
                               : read_small_files(host_, control_, files, baseline_.reading);
    std::vector<Change> changes(files.size());
    std::atomic<bool> is_late = false;
    parallel_for(files.size(), [&](uint64_t index, uint32_t) {
      try {
        changes[index] =
            change_of(files[index], to_explain_[index].second, std::move(contents[index]));
      } catch (const Error& error) {
        if (error.kind() == Error::Kind::cancelled) {
          throw;
        }
        if (error.kind() == Error::Kind::timeout) {
          is_late = true;
        }
        const std::string name = name_of(files[index].path);
        changes[index] = {.path = name,
                          .kind = check_.drift ? "not_checked" : "changed",
                          .message = fmt::format("{} changed, and could not be examined: {}", name,
                                                 without_subject(error.what(), files[index].path))};
      }
    });
    if (is_late) {
      scan_.coverage.truncate("deadline");
    }
    std::ranges::move(changes, std::back_inserter(changes_));
  }

  Change change_of(const FileResult& file, const Json* before, Json contents) const {
    const std::string name = name_of(file.path);
    const std::string fault =
        file.verdict == Verdict::invalid ? file.validation()["error"].text() : "";
    Change change{.path = name};
    if (before == nullptr) {
      change.kind = "added";
      change.message = name + (baseline_.is_list ? " is not in the list" : " is new");
      change.message += fault.empty() ? "" : ", and corrupt: " + fault;
    } else if (file.verdict == Verdict::error || file.verdict == Verdict::skipped) {
      fail("{}", file.reason);
    } else if (!fault.empty()) {
      const bool was_valid = (*before)["verdict"].text() == "valid";
      change.message =
          fmt::format("{} {} corrupt: {}", name, was_valid ? "is now" : "changed, and is", fault);
    } else if (baseline_.is_list) {
      change.message = name + " changed";
    } else {
      const Json after =
          entry_of(host_, control_, file, name, baseline_.reading, std::move(contents));
      change = change_of_contents(name, *before, after);
      if (check_.drift) {
        weigh_drift(*before, after, change);
      }
    }
    change.level = file.fails() ? ChangeLevel::error : change.level;
    return change;
  }

  void compare_figures(const std::string& name, const Json& before, const Json& after) {
    if (before["sha256"] == after["sha256"]) {
      ++unchanged_;
      return;
    }
    ChangeList account;
    account.add_table(before["tables"].items().empty() ? Json() : before["tables"].items().front(),
                      after["tables"].items().front());
    Change change{.path = name,
                  .message =
                      account.has_changes() ? account.sentence(name, "") : name + " changed"};
    weigh_drift(before, after, change);
    add(std::move(change));
  }

  void weigh_drift(const Json& before, const Json& after, Change& change) const {
    const bool is_comparable =
        after["verdict"].text() == "valid" || !(before.has("tables") || before.has("document"));
    const bool had_rows = std::ranges::any_of(
        before["tables"].items(), [](const Json& table) { return !table.has("error"); });
    if (is_comparable && had_rows) {
      change.drift = measure_drift(host_, before, after, baseline_.has_statistics);
    } else if (std::string_view(change.kind) != "resaved") {
      change.drift = measure_shrinkage(before, after);
    }
    const std::string drifted = describe_drift(change.drift);
    if (!is_comparable && drifted.empty()) {
      change.kind = "not_checked";
      return;
    }
    change.level = drifted.empty() ? ChangeLevel::note : ChangeLevel::error;
    if (!drifted.empty()) {
      change.kind = "changed";
      change.message = fmt::format("{}: {}", change.path, drifted);
    }
  }

  Host& host_;
  Control& control_;
  const Check& check_;
  Baseline baseline_;
  Scan scan_;
  bool saw_every_name_ = true;
  std::unordered_map<std::string_view, Found> found_;
  // Each with its entry, or null if it is new.
  std::vector<std::pair<const FileResult*, const Json*>> to_explain_;
  // Relative paths, by hash and file name.
  std::multimap<std::pair<std::string, std::string>, std::string> gone_;
  std::vector<Change> changes_;
  int64_t recorded_ = 0;
  int64_t unchanged_ = 0;
  int64_t withheld_ = 0;
};

bool has_failed(const Json& signature) {
  return contains({"invalid", "missing"}, signature["status"].text());
}

} // namespace

Field drift_option() {
  return {.name = "drift",
          .type = Field::Type::boolean,
          .description = "Count as errors only losses and large moves in the data"};
}

Json verify(Host& host, Control& control, Check check) {
  const std::optional<Source> server = server_source(host, check.folder);
  check.drift = check.drift || server;
  const std::string text = read_text(check.baseline);
  control.note_read(check.baseline);
  const Json signature = check_signature(text, check.public_key);
  if (has_failed(signature)) {
    Verifier untrusting(host, control, check, {});
    untrusting.add({std::string(file_name(check.baseline)), "signature", ChangeLevel::error,
                    signature["message"].text()});
    untrusting.coverage().truncate("signature");
    return untrusting.result(signature);
  }
  Baseline baseline = from_text(text, check.baseline);
  if (check.drift && baseline.is_list) {
    fail("{}: a checksum list cannot show drift; make a baseline with assay baseline save",
         check.baseline);
  }
  Verifier verifier(host, control, check, std::move(baseline));
  server ? verifier.run(*server) : verifier.run();
  Json result = verifier.result(signature);
  if (server) {
    result.set("server", server->type);
    result.set("note", "A server's tables are compared by their figures, so a change that moves "
                       "none is not seen.");
  }
  return result;
}

bool shows_difference(const Json& verification) {
  if (const Json* drifted = verification["summary"].find("drifted")) {
    return drifted->count() > 0;
  }
  return has_failed(verification["signature"]) ||
         std::ranges::any_of(difference_kinds, [&](const char* kind) {
           return verification["summary"][kind].count() > 0;
         });
}

} // namespace assay::baseline
