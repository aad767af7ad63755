#include "cli/reports.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"
#include "cli/scan_output.hpp"
#include "os/system.hpp"
#include "report/check_lines.hpp"
#include "report/short_paths.hpp"
#include "tables/receipt.hpp"

#include <algorithm>
#include <array>

namespace assay {
namespace {

using report::Outcome;

std::pair<Outcome, const char*> outcome_of(const FileResult& file) {
  if (file.verdict == Verdict::error) {
    return {Outcome::error, "error"};
  }
  if (file.fails()) {
    return {Outcome::failed, file.verdict == Verdict::invalid ? "invalid" : "contract"};
  }
  if (file.verdict != Verdict::valid || file.contract == Contract::unchecked) {
    return {Outcome::unjudged, file.verdict == Verdict::skipped ? "skipped" : "unchecked"};
  }
  return file.needs_attention() ? std::pair(Outcome::warned, "warning")
                                : std::pair(Outcome::passed, "valid");
}

report::Entry file_entry(const FileResult& file, const ShownPaths& shown) {
  const auto [outcome, status] = outcome_of(file);
  report::Entry entry{shown(file.path),      outcome,    status, file.format,
                      human_size(file.size), file.sha256};
  if (!file.reason.empty()) {
    const bool is_error = outcome == Outcome::error;
    entry.findings.push_back(Json::object({{"severity", is_error ? "error" : "unchecked"},
                                           {"code", is_error ? "file.unreadable" : "file.skipped"},
                                           {"message", file.reason}}));
  } else if (file.needs_attention() || file.contract != Contract::none) {
    const Json validation = file.validation();
    for (const Json* judged : {&validation, &validation["contract"]}) {
      const Json::Array& findings = (*judged)["findings"].items();
      entry.findings.insert(entry.findings.end(), findings.begin(), findings.end());
      entry.more_findings += report::unlisted_findings(*judged);
    }
    entry.checks =
        report::check_lines(validation["contract"], validation["findings"].items().size(),
                            file.verdict == Verdict::valid);
  }
  return entry;
}

// Its place is the line of the policy.
report::Entry rule_entry(Json finding) {
  const std::string rule = finding["rule"].text();
  const size_t colon = rule.rfind(':');
  finding.erase("rule");
  if (const uint64_t line = std::strtoull(&rule[colon + 1], nullptr, 10); line > 0) {
    finding.set("line", line);
  }
  return {.path = from_here(rule.substr(0, colon)),
          .outcome = report::outcome_of(finding),
          .status = "rule",
          .findings = {std::move(finding)}};
}

std::vector<report::Figure> figures_of(const Json& summary) {
  std::vector<report::Figure> figures;
  uint64_t differences = 0;
  for (const auto& [kind, outcome] : {std::pair{"missing", Outcome::failed},
                                      {"changed", Outcome::failed},
                                      {"added", Outcome::warned},
                                      {"moved", Outcome::warned},
                                      {"resaved", Outcome::warned}}) {
    figures.push_back({summary[kind].count(), kind, outcome});
    differences += summary[kind].count();
  }
  if (summary.has("drifted")) {
    const uint64_t drifted = std::min(summary["drifted"].count(), differences);
    figures = {{drifted, "drifted", Outcome::failed},
               {differences - drifted, "within the limits", Outcome::passed}};
  }
  figures.push_back({summary["not_checked"].count(), "not checked", Outcome::unjudged});
  figures.push_back({summary["unchanged"].count(), "unchanged", Outcome::passed});
  return figures;
}

// The files and folders that a run was told of.
std::set<std::string> places_of(const Invocation& invocation) {
  const Policy& policy = invocation.host.policy();
  std::vector<std::string> paths = policy.loaded_files();
  paths.push_back(os::current_directory());
  for (const auto& [list, key] :
       {std::pair{"roots", "path"}, {"files", "schema"}, {"schemas", "folder"}}) {
    for (const Json& item : policy[list].items()) {
      paths.push_back(item[key].text());
    }
  }
  for (const auto& [name, typed] : invocation.values.members()) {
    paths.push_back(typed.text());
    std::ranges::copy(typed.strings(), std::back_inserter(paths));
  }
  std::set<std::string> places;
  for (std::string& path : paths) {
    path.erase(path.find_last_not_of('/') + 1);
    if (path.starts_with('/')) {
      places.insert(std::move(path));
    }
  }
  return places;
}

} // namespace

std::string from_here(const std::string& path) {
  return std::string(path_below(os::current_directory(), path).value_or(path));
}

const std::vector<std::string>& formats_with_reports() {
  static const std::vector<std::string> formats{"text", "json", "html", "sarif", "junit"};
  return formats;
}

bool is_report_format(std::string_view format) {
  return format == "html" || format == "sarif" || format == "junit";
}

void write_report(const Invocation& invocation, const report::Report& report) {
  const report::Write write = [&](std::string_view text) { invocation.terminal.write(text); };
  if (invocation.format == "html") {
    write_html(with_short_paths(report, os::current_directory(), places_of(invocation)), write);
  } else if (invocation.format == "sarif") {
    write_sarif(report, write);
  } else {
    write_junit(report, write);
  }
}

report::Report scan_report(const Scan& scan, const ShownPaths& shown, std::string subject) {
  report::Report made{"Audit", std::move(subject)};
  constexpr std::array labels{"could not be read", "failed", "with warnings", "not checked",
                              "valid"};
  for (size_t index = 0; index < labels.size(); ++index) {
    made.figures.push_back({0, labels.at(index), static_cast<Outcome>(index)});
  }
  std::vector<report::Entry> leading;
  for (const auto& [path, error] : scan.coverage.problems) {
    FileResult folder{path};
    folder.blame(error);
    leading.push_back(file_entry(folder, shown));
  }
  for (const Json& finding : scan.findings.items()) {
    leading.push_back(rule_entry(finding));
  }
  uint64_t bytes = 0;
  for (const report::Entry& entry : leading) {
    ++made.figures.at(static_cast<size_t>(entry.outcome)).count;
  }
  for (const FileResult& file : scan.files) {
    ++made.figures.at(static_cast<size_t>(outcome_of(file).first)).count;
    bytes += file.size;
  }
  made.notes = coverage_notes(scan.coverage);
  made.notes.insert(made.notes.begin(),
                    fmt::format("{}, {}", counted(scan.files.size(), "file"), human_size(bytes)));
  if (!leading.empty()) {
    made.notes.front() +=
        fmt::format(", and {} of a rule or folder", counted(leading.size(), "finding"));
  }
  made.is_cut_short = !scan.coverage.truncation_reasons.empty() || scan.files.empty();
  made.size = leading.size() + scan.files.size();
  made.entry = [&, leading](size_t index) {
    return index < leading.size() ? leading[index]
                                  : file_entry(scan.files[index - leading.size()], shown);
  };
  return made;
}

report::Report baseline_report(const Json& verification, const std::string& folder) {
  const Json& summary = verification["summary"];
  const Json::Array& changes = verification["changes"].items();
  report::Report made{"Changes", folder};
  made.figures = figures_of(summary);
  made.notes = coverage_notes(
      {.problems = {}, .truncation_reasons = summary["truncation_reasons"].strings()});
  made.notes.push_back(counted(summary["files_recorded"].count(), "file") + " recorded");
  if (summary["added"].count() > 0) {
    made.notes.back() += fmt::format(", and {} added", with_commas(summary["added"].count()));
  }
  made.notes.push_back(verification["signature"]["message"].text());
  if (verification.has("note")) {
    made.notes.push_back(verification["note"].text());
  }
  made.is_cut_short = summary["truncated"].is_true();
  made.size = changes.size();
  made.entry = [&changes, folder, is_drift = summary.has("drifted"),
                baseline = from_here(verification["baseline"].text())](size_t index) {
    const Json& change = changes[index];
    const std::string& kind = change["kind"].text();
    // What fails the command fails its test case too.
    const bool fails = !is_drift || change["severity"].text() == "error";
    return report::Entry{
        .path = kind == "signature" ? baseline
                : folder == "."     ? change["path"].text()
                                    : join_path(folder, change["path"].text()),
        .outcome = kind == "not_checked" ? Outcome::unjudged
                   : fails               ? Outcome::failed
                                         : Outcome::passed,
        .status = join(split(kind, '_'), " "),
        .findings = {Json::object({{"severity", change["severity"]},
                                   {"code", "baseline." + join(split(kind, '_'), "-")},
                                   {"message", change["message"]}})},
        .drift = change["drift"].items()};
  };
  return made;
}

report::Report profile_report(const Json::Array& profiles, std::string subject) {
  report::Report made{"Profile", std::move(subject)};
  made.figures = {{0, "cells with a value", Outcome::passed}, {0, "missing", Outcome::warned}};
  for (const Json& profile : profiles) {
    if (profile.has("error")) {
      made.notes.push_back(profile["error"].text());
      made.is_cut_short = true;
      continue;
    }
    made.profiles.push_back(profile);
    for (const Json& column : profile["columns"].items()) {
      made.figures[0].count += profile["row_count"].count() - column["null_count"].count();
      made.figures[1].count += column["null_count"].count();
    }
    for (std::string& line : tables::warning_lines(profile["reading"])) {
      made.notes.push_back(std::move(line));
    }
  }
  return made;
}

} // namespace assay
