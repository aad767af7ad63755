#include "audit/scan.hpp"

#include "audit/batches.hpp"
#include "contracts/rules.hpp"
#include "version.hpp"
#include "workers/host.hpp"

#include <algorithm>

namespace assay {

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
  for (const FileResult& file : files) {
    observed += file.size;
    hashed += file.sha256.empty() ? 0 : file.size;
    warned += file.verdict == Verdict::valid && file.has_findings ? 1 : 0;
  }
  const Json skipped_by = Json::object({{"dot_name", coverage.hidden},
                                        {"link", coverage.links},
                                        {"special_file", coverage.special},
                                        {"policy", coverage.withheld},
                                        {"limit", count(Verdict::skipped)}});
  uint64_t skipped = 0;
  for (const auto& [cause, number] : skipped_by.members()) {
    skipped += number.count();
  }
  return Json::object(
      {{"files_seen", files.size()},
       {"files_scanned", files.size() - count(Verdict::skipped) - count(Verdict::error)},
       {"valid", count(Verdict::valid)},
       {"valid_with_warnings", warned},
       {"invalid", count(Verdict::invalid)},
       {"unchecked", count(Verdict::unchecked)},
       {"contracts", Json::object({{"valid", count(Contract::kept) + count(Contract::warned)},
                                   {"invalid", count(Contract::broken)},
                                   {"unchecked", count(Contract::unchecked)},
                                   {"unmet_rules", unmet_rules()}})},
       {"skipped", skipped},
       {"skipped_by", skipped_by},
       {"errors", count(Verdict::error) + coverage.problems.size()},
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
    scan.findings =
        contracts::Rules(host.policy())
            .unmatched(
                scan.files.size(),
                [&](size_t index) -> std::string_view { return scan.files[index].path; }, saw_all);
  }
  if (!inspect_files(host, control, scan.files, options)) {
    scan.coverage.truncate("deadline");
  }
  std::stable_sort(
      scan.files.begin(), scan.files.end(),
      [](const FileResult& left, const FileResult& right) { return left.rank() < right.rank(); });
  return scan;
}

} // namespace assay
