#include "check/deep_scan.hpp"

#include "base/paths.hpp"
#include "check/table_findings.hpp"
#include "check/unmasked.hpp"
#include "contracts/report.hpp"
#include "contracts/rules.hpp"
#include "masks/pseudonymizer.hpp"
#include "os/parallel.hpp"
#include "tables/jobs.hpp"
#include "tables/provider.hpp"
#include "workers/host.hpp"

#include <algorithm>
#include <atomic>
#include <set>

namespace assay {
namespace {

using tables::TableOutline;

class FileExaminer {
public:
  FileExaminer(Host& host, Control& control, FileResult& file, const Offering& format,
               const Json& reading)
      : host_(host), judge_(unmasked_host(host)), control_(control), file_(file),
        format_(format), source_{file.path, ReadingOptions::from(reading)},
        details_(file.validation_text.empty() ? Json() : Json::parse_bytes(file.validation_text)) {}

  // Returns false if the deadline came first.
  bool run(const contracts::Rules& rules) {
    std::vector<TableOutline> outlines;
    if (const auto error = failure_of([&] { outlines = outline_on(judge_); })) {
      const bool may_hold_none = format_.offers("reader") && !format_.details["records"].is_true();
      if (!may_hold_none || !in_time_) {
        findings_.push_back(not_examined(*error));
      }
    }
    // Masks change no finding, but may withhold the names in it.
    std::vector<TableOutline> shown = outlines;
    if (&judge_ != &host_ && !outlines.empty()) {
      shown.clear();
      failure_of([&] { shown = outline_on(host_); });
      shown.resize(outlines.size());
    }
    for (uint32_t index = 0; index < outlines.size(); ++index) {
      if (outlines[index].kind != tables::TableKind::view) {
        examine(index, outlines[index], shown[index],
                outlines.size() > 1 || !format_.details["text"].is_true());
      }
    }
    if (examined_ > 0 || !findings_.empty()) {
      conclude(rules);
    }
    return in_time_;
  }

private:
  std::vector<TableOutline> outline_on(Host& host) const {
    control_.check();
    return host.workers().run(tables::outline_job, {source_, tables::state_of(source_)}, control_);
  }

  template <typename Work> std::optional<std::string> failure_of(Work work) {
    try {
      work();
      return std::nullopt;
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::cancelled) {
        throw;
      }
      in_time_ = in_time_ && error.kind() != Error::Kind::timeout;
      return without_subject(without_subject(error.what(), file_.path), file_name(file_.path));
    }
  }

  Finding not_examined(const std::string& why) const {
    return {.severity = Severity::unchecked,
            .code = "table.not-examined",
            .message = &judge_ == &host_ ? "the table was not examined: " + why
                                         : "the table was not examined; --no-mask shows why"};
  }

  void examine(uint32_t index, const TableOutline& outline, const TableOutline& shown,
               bool is_named) {
    std::vector<Finding> found;
    if (const auto error = failure_of([&] {
          found = examine_table(judge_, control_,
                                {.file = source_, .table = index, .version = outline.version},
                                outline, shown);
          ++examined_;
        })) {
      found = {not_examined(*error)};
    }
    for (Finding& finding : found) {
      // A database's names are as its schema has them.
      finding.member = is_named ? without_spans(host_.mask(), shown.name) : "";
      finding.message = without_spans(host_.mask(), finding.message);
      if (!is_known(finding)) {
        findings_.push_back(std::move(finding));
      }
    }
  }

  // The file's validator, or its contract, may have said it.
  bool is_known(const Finding& finding) const {
    const auto lists_it = [&](const Json& report) {
      return std::ranges::any_of(report["findings"].items(), [&](const Json& known) {
        return known["code"].text() == finding.code &&
               (known["line"].count() == finding.line || !finding.code.starts_with("table."));
      });
    };
    return lists_it(details_) || lists_it(details_["contract"]);
  }

  void conclude(const contracts::Rules& rules) {
    Json listed = Json::array();
    for (const Finding& finding : findings_) {
      listed.push(finding.to_json());
    }
    Json report = contracts::report_of(std::move(listed));
    contracts::set_severities(report, rules.for_file(file_.path), nullptr);
    if (const Json::Array& found = report["findings"].items(); !found.empty()) {
      if (const std::string& gravest = found.front()["severity"].text(); gravest != "warning") {
        file_.verdict = gravest == "error" ? Verdict::invalid : Verdict::unchecked;
        details_.set("error", found.front()["message"]);
      }
      cut_list(report.slot("findings").items());
      if (details_.has("finding_counts")) {
        contracts::merge_into(details_, report);
      } else {
        details_.update(std::move(report));
      }
      file_.has_findings = true;
    }
    details_.set("tables_examined", examined_);
    file_.validation_text = details_.dump_bytes();
  }

  // Past the limit, only the first of each code stays.
  void cut_list(Json::Array& findings) const {
    const uint64_t limit = host_.policy()["limits.max_findings"].count();
    std::set<std::string> codes;
    Json::Array kept;
    for (Json& finding : findings) {
      if (codes.insert(finding["code"].text()).second || kept.size() < limit) {
        kept.push_back(std::move(finding));
      }
    }
    findings = std::move(kept);
  }

  Host& host_;
  Host& judge_;
  Control& control_;
  FileResult& file_;
  const Offering& format_;
  tables::TableFile source_;
  Json details_;
  std::vector<Finding> findings_;
  uint64_t examined_ = 0;
  bool in_time_ = true;
};

} // namespace

Field deep_option() {
  return {.name = "deep",
          .type = Field::Type::boolean,
          .description = "Also find duplicate rows and keys, odd cells and empty columns"};
}

void examine_tables(Host& host, Control& control, Scan& scan, const Json& reading) {
  const contracts::Rules rules(host.policy());
  std::atomic<bool> is_late = false;
  parallel_for(scan.files.size(), [&](uint64_t index, uint32_t) {
    FileResult& file = scan.files[index];
    const Offering* format = find_named(host.catalog().formats(), file.format);
    if (file.verdict == Verdict::valid && format != nullptr && tables::holds_tables(*format) &&
        !FileExaminer(host, control, file, *format, reading).run(rules)) {
      is_late = true;
    }
  });
  if (is_late) {
    scan.coverage.truncate("deadline");
  }
  std::ranges::stable_sort(scan.files, {}, &FileResult::rank);
}

} // namespace assay
