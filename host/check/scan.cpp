#include "check/scan.hpp"

#include "check/batches.hpp"
#include "contracts/rules.hpp"
#include "version.hpp"
#include "workers/host.hpp"

#include <algorithm>
#include <map>

namespace assay {
namespace {

// Stable, and moves each result once: they are large, and there may be a million.
void sort_by_rank(std::vector<FileResult>& files) {
  std::map<int, std::vector<size_t>> by_rank;
  for (size_t index = 0; index < files.size(); ++index) {
    by_rank[files[index].rank()].push_back(index);
  }
  std::vector<size_t> source;
  for (const auto& [rank, indexes] : by_rank) {
    source.insert(source.end(), indexes.begin(), indexes.end());
  }
  for (size_t start = 0; start < files.size(); ++start) {
    if (source[start] != start) {
      FileResult held = std::move(files[start]);
      size_t hole = start;
      for (; source[hole] != start; hole = std::exchange(source[hole], hole)) {
        files[hole] = std::move(files[source[hole]]);
      }
      files[hole] = std::move(held);
      source[hole] = hole;
    }
  }
}

} // namespace

uint64_t Scan::count(Verdict verdict) const {
  return std::count_if(files.begin(), files.end(),
                       [&](const FileResult& file) { return file.verdict == verdict; });
}

uint64_t Scan::count(Contract contract) const {
  return std::count_if(files.begin(), files.end(),
                       [&](const FileResult& file) { return file.contract == contract; });
}

uint64_t Scan::unmet_rules() const {
  return std::count_if(findings.items().begin(), findings.items().end(),
                       [](const Json& finding) { return finding["severity"].text() == "error"; });
}

Json Scan::summary() const {
  uint64_t observed = 0;
  uint64_t hashed = 0;
  uint64_t warned = 0;
  std::map<Verdict, uint64_t> verdicts;
  std::map<Contract, uint64_t> contracts;
  for (const FileResult& file : files) {
    ++verdicts[file.verdict];
    ++contracts[file.contract];
    observed += file.size;
    hashed += file.sha256.empty() ? 0 : file.size;
    warned += file.verdict == Verdict::valid && file.has_findings ? 1 : 0;
  }
  const Json skipped_by = Json::object({{"dot_name", coverage.hidden},
                                        {"link", coverage.links},
                                        {"special_file", coverage.special},
                                        {"policy", coverage.withheld},
                                        {"limit", verdicts[Verdict::skipped]}});
  uint64_t skipped = 0;
  for (const auto& [cause, number] : skipped_by.members()) {
    skipped += number.count();
  }
  return Json::object(
      {{"files_seen", files.size()},
       {"files_scanned", files.size() - verdicts[Verdict::skipped] - verdicts[Verdict::error]},
       {"valid", verdicts[Verdict::valid]},
       {"valid_with_warnings", warned},
       {"invalid", verdicts[Verdict::invalid]},
       {"unchecked", verdicts[Verdict::unchecked]},
       {"contracts",
        Json::object({{"valid", contracts[Contract::kept] + contracts[Contract::warned]},
                      {"invalid", contracts[Contract::broken]},
                      {"unchecked", contracts[Contract::unchecked]},
                      {"unmet_rules", unmet_rules()}})},
       {"skipped", skipped},
       {"skipped_by", skipped_by},
       {"errors", verdicts[Verdict::error] + coverage.problems.size()},
       {"bytes_hashed", hashed},
       {"bytes_observed", observed},
       {"truncated", !coverage.truncation_reasons.empty()},
       {"truncation_reasons", coverage.truncation_reasons}});
}

Json Scan::errors(size_t limit) const {
  Json list = Json::array();
  const auto add = [&](const std::string& path, const std::string& error) {
    if (list.items().size() < limit) {
      list.push(Json::object({{"path", path}, {"error", error}}));
    }
  };
  for (const auto& [path, error] : coverage.problems) {
    add(path, error);
  }
  for (const FileResult& file : files) {
    if (file.verdict == Verdict::error) {
      add(file.path, file.reason);
    }
  }
  return list;
}

Json Scan::heading(const std::string& root) const {
  return Json::object({{"root", root},
                       {"engine_version", assay_version},
                       {"summary", summary()},
                       {"findings", findings}});
}

Scan scan_files(Host& host, Control& control, Walk walk, const InspectOptions& options) {
  Scan scan{{}, std::move(walk.coverage)};
  scan.files.reserve(walk.files.size());
  for (Walk::File& file : walk.files) {
    scan.files.push_back({.path = std::move(file.path),
                          .size = file.status.size,
                          .reason = file.skipped != nullptr ? file.skipped : ""});
  }
  walk.files = {};
  if (options.contracts) {
    // A file that is too large to read was still seen.
    const bool saw_all =
        std::ranges::all_of(scan.coverage.truncation_reasons,
                            [](const std::string& reason) { return reason.ends_with("_bytes"); });
    const contracts::Rules rules(host.policy());
    scan.findings = rules.unmatched(
        scan.files.size(), [&](size_t index) -> std::string_view { return scan.files[index].path; },
        saw_all);
    for (Json& finding : rules.unopened(scan.coverage.irregular_paths)) {
      scan.findings.push(std::move(finding));
    }
  }
  if (!inspect_files(host, control, scan.files, options)) {
    scan.coverage.truncate("deadline");
  }
  sort_by_rank(scan.files);
  return scan;
}

} // namespace assay
