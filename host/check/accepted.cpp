#include "check/accepted.hpp"

#include "base/paths.hpp"
#include "base/sha256.hpp"
#include "base/text.hpp"
#include "check/restating.hpp"
#include "contracts/report.hpp"
#include "contracts/rules.hpp"
#include "loader/input.hpp"
#include "os/writing.hpp"
#include "workers/host.hpp"

#include <algorithm>
#include <set>

namespace assay {
namespace {

using Entry = AcceptedFindings::Entry;
using Entries = std::vector<Entry>;

constexpr std::string_view file_kind = "assay-accepted-findings";
constexpr int64_t file_version = 1;
constexpr size_t max_file_bytes = size_t{256} << 20U;
constexpr const char* no_file = ".";
constexpr const char* unlisted = "*";
constexpr size_t hash_digits = 16;
// A longer line is a whole minified file, which any edit would change.
constexpr size_t longest_line = 4096;

// A finding is known by the text of its line, and so may move.
class LineHashes {
public:
  LineHashes() = default;
  LineHashes(const Catalog& catalog, const FileResult& file, const Json& details) {
    const Offering* format = find_named(catalog.formats(), file.format);
    std::set<uint64_t> wanted;
    for (const Json* report : {&details, &details["contract"]}) {
      for (const Json& finding : (*report)["findings"].items()) {
        wanted.insert(finding["line"].count());
      }
    }
    wanted.erase(0);
    if (wanted.empty() || format == nullptr || !format->details["text"].is_true() ||
        catalog.packing().without_layer(file.path) != file.path) {
      return;
    }
    const Input input = Input::from_file(file.path);
    std::string_view rest = input.bytes();
    for (uint64_t number = 1; number <= *wanted.rbegin() && !rest.empty(); ++number) {
      std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
      if (wanted.contains(number) && line.size() <= longest_line) {
        line = trim(line);
        // A member gains a comma when another is added after it.
        line.remove_suffix(line.ends_with(',') ? 1 : 0);
        hashes_.emplace(number, sha256_hex(line).substr(0, hash_digits));
      }
    }
  }

  std::string of(const Json& finding) const {
    const auto found = hashes_.find(finding["line"].count());
    return found != hashes_.end() ? found->second : "none";
  }

private:
  std::map<uint64_t, std::string> hashes_;
};

// One for each listed finding, in order, and then one for each severity that has unlisted ones.
Entries entries_of(const Json& report, const LineHashes& hashes) {
  Entries entries;
  std::map<std::string, uint64_t> listed;
  for (const Json& finding : report["findings"].items()) {
    const uint64_t count = std::max<uint64_t>(finding["count"].count(), 1);
    entries.push_back({finding["severity"].text(), finding["code"].text(),
                       finding["message"].text(), count == 1 ? hashes.of(finding) : "", count});
    listed[finding["severity"].text()] += count;
  }
  for (const auto& [severity, total] : report["finding_counts"].members()) {
    if (total.count() > listed[severity]) {
      entries.push_back({severity, unlisted, "", "", total.count() - listed[severity]});
    }
  }
  return entries;
}

std::string without_digits(std::string text) {
  std::erase_if(text, [](char byte) { return byte >= '0' && byte <= '9'; });
  return text;
}

// How closely an entry must fit a finding, closest first.
enum class Fit : uint8_t { message, line, code, severity };

// What is left of one file's entries.
class AcceptedCounts {
public:
  AcceptedCounts(Entries entries, bool are_masks_on)
      : entries_(std::move(entries)), are_masks_on_(are_masks_on) {}

  uint64_t left() const {
    uint64_t sum = 0;
    for (const Entry& entry : entries_) {
      sum += entry.count;
    }
    return sum;
  }

  void spend_on(Json& report, const LineHashes& hashes) {
    Entries found = entries_of(report, hashes);
    Json::Array kept = report["findings"].items();
    for (const Fit fit : {Fit::message, Fit::line, Fit::code, Fit::severity}) {
      for (Entry& finding : found) {
        spend_on(finding, fit);
      }
    }
    const size_t listed = kept.size();
    for (size_t index = 0; index < listed; ++index) {
      if (found[index].count == 0) {
        kept[index] = Json();
      }
    }
    keep_findings(report, std::move(kept));
    Json findings = report["findings"];
    for (size_t index = listed; index < found.size(); ++index) {
      if (found[index].count > 0) {
        findings.push(Json::object(
            {{"severity", found[index].severity},
             {"code", "file.more-findings"},
             {"message", "past the findings that are listed, there are more than were accepted"},
             {"count", found[index].count},
             {"help", "raise limits.max_findings in the policy to see them"}}));
      }
    }
    report.update(contracts::report_of(std::move(findings)));
  }

private:
  void spend_on(Entry& finding, Fit fit) {
    for (Entry& entry : entries_) {
      if (finding.count > 0 && entry.count > 0 && fits(entry, finding, fit)) {
        const uint64_t spent = std::min(entry.count, finding.count);
        entry.count -= spent;
        finding.count -= spent;
      }
    }
  }

  bool fits(const Entry& entry, const Entry& finding, Fit fit) const {
    const bool is_like = entry.severity == finding.severity && entry.code == finding.code;
    switch (fit) {
    case Fit::message:
      return is_like && entry.line_hash == finding.line_hash &&
             without_digits(entry.message) == without_digits(finding.message);
    case Fit::line:
      // Only the message says which key or column a contract's finding is about. Masks reword it.
      return is_like && entry.line_hash == finding.line_hash &&
             (are_masks_on_ ||
              !contains({"schema", "table", "contract"}, split(entry.code, '.').front()));
    case Fit::code:
      return is_like && entry.line_hash.empty();
    default:
      return entry.severity == finding.severity && entry.code == unlisted;
    }
  }

  Entries entries_;
  bool are_masks_on_;
};

bool was_judged(const FileResult& file) {
  return file.verdict != Verdict::error && file.verdict != Verdict::skipped;
}

Json details_of(const FileResult& file) {
  return file.needs_attention() ? Json::parse_bytes(file.validation_text) : Json();
}

} // namespace

AcceptedFindings::AcceptedFindings(std::string path) : path_(std::move(path)) {
  if (!os::status_of(path_)) {
    return;
  }
  const std::string text = os::read_small_file(path_, max_file_bytes);
  Json stored;
  try {
    stored = Json::parse_bytes(text);
  } catch (const Error& error) {
    fail("{}: it is no file of accepted findings: {}; restore it, or name another", path_,
         error.what());
  }
  if (stored["kind"].text() != file_kind || !stored["findings"].is_array()) {
    fail("{}: it is no file of accepted findings; name another", path_);
  }
  if (stored["version"] != Json(file_version)) {
    fail("{}: it has version {}, and this Assay reads version {}; upgrade Assay", path_,
         stored["version"].dump(), file_version);
  }
  for (const Json& entry : stored["findings"].items()) {
    if (entry["path"].text().empty() || entry["code"].text().empty()) {
      fail("{}: each finding needs a `path` and a `code`; restore the file", path_);
    }
    entries_[entry["path"].text()].push_back({entry["severity"].text(), entry["code"].text(),
                                              entry["message"].text(), entry["line_hash"].text(),
                                              entry["count"].count()});
  }
}

std::string AcceptedFindings::name_of(const std::string& path) const {
  std::string folder = parent_path(path_);
  std::string steps;
  for (; !path_below(folder, path); folder = parent_path(folder)) {
    steps += "../";
  }
  return as_utf8(steps.append(*path_below(folder, path)));
}

void AcceptedFindings::record(const Host& host, const Scan& scan) {
  std::erase_if(entries_, [&](const auto& file) {
    return !os::status_of(normal_path(parent_path(path_), file.first));
  });
  entries_[no_file] = entries_of(contracts::report_of(scan.findings), {});
  for (const FileResult& file : scan.files) {
    if (was_judged(file)) {
      const Json details = details_of(file);
      const LineHashes hashes(host.catalog(), file, details);
      Entries& entries = entries_[name_of(file.path)] = entries_of(details, hashes);
      std::ranges::move(entries_of(details["contract"], hashes), std::back_inserter(entries));
    }
  }
  // A line for each, so that a review shows what was added.
  std::string lines;
  for (const auto& [name, entries] : entries_) {
    for (const Entry& entry : entries) {
      lines += lines.empty() ? "\n" : ",\n";
      lines += Json::object({{"path", name},
                             {"severity", entry.severity},
                             {"code", entry.code},
                             {"message", entry.message},
                             {"line_hash", entry.line_hash},
                             {"count", entry.count}})
                   .dump();
    }
  }
  os::write_file(path_,
                 fmt::format("{{\"kind\": \"{}\", \"version\": {}, \"findings\": [{}\n]}}\n",
                             file_kind, file_version, lines),
                 true);
}

AcceptedFindings::Tally AcceptedFindings::remove_from(const Host& host, Scan& scan) const {
  Tally tally;
  const bool is_locked = !host.policy().entry("files").locked_by.empty();
  const contracts::Rules rules(host.policy());
  const auto spend = [&](const std::string& name, bool has_rule,
                         const std::function<void(AcceptedCounts&)>& use) {
    if (const auto found = entries_.find(name); found != entries_.end()) {
      AcceptedCounts allowance(found->second, !host.mask().empty());
      const uint64_t whole = allowance.left();
      if (is_locked && has_rule) {
        tally.locked += whole;
        return;
      }
      use(allowance);
      tally.accepted += whole - allowance.left();
      tally.gone += allowance.left();
    }
  };
  spend(no_file, true, [&](AcceptedCounts& allowance) {
    Json report = contracts::report_of(scan.findings);
    allowance.spend_on(report, {});
    scan.findings = report["findings"];
  });
  for (FileResult& file : scan.files) {
    if (!was_judged(file)) {
      continue;
    }
    spend(name_of(file.path), !rules.for_file(file.path).empty(), [&](AcceptedCounts& allowance) {
      if (Json details = details_of(file); !details.is_null()) {
        const LineHashes hashes(host.catalog(), file, details);
        allowance.spend_on(details, hashes);
        allowance.spend_on(details.slot("contract"), hashes);
        restate(file, std::move(details));
      }
    });
  }
  return tally;
}

} // namespace assay
