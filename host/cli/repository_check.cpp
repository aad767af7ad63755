#include "cli/repository_check.hpp"

#include "base/text.hpp"
#include "check/accepted.hpp"
#include "check/repository.hpp"
#include "cli/diagnostics.hpp"
#include "cli/reports.hpp"
#include "cli/scan_output.hpp"
#include "cli/start.hpp"

#include <algorithm>

namespace assay {
namespace {

bool names_folder(const Invocation& invocation) {
  return std::ranges::any_of(invocation["files"].strings(), [](const std::string& typed) {
    const auto real = typed == "-" ? std::nullopt : os::real_path_if_exists(typed);
    return real && os::status_of(*real).value_or(os::FileStatus{}).kind == os::FileKind::directory;
  });
}

RepositoryOptions repository_options(const Invocation& invocation) {
  RepositoryOptions options{invocation["exclude"].strings(),
                            {},
                            !invocation["no_ignore"].is_true(),
                            invocation["catalog"].text()};
  if (const Json& changed = invocation["changed"]; !changed.is_null()) {
    options.changed_since = changed.is_string() ? changed.text() : "HEAD";
  }
  return options;
}

std::optional<AcceptedFindings> accepted_findings(const Invocation& invocation) {
  const bool records = invocation["accept"].is_true();
  if (!invocation["accepted"].is_string()) {
    if (records) {
      fail("--accept needs a file to write; add --accepted FILE");
    }
    return std::nullopt;
  }
  const std::string& typed = invocation["accepted"].text();
  if (!records && !os::status_of(typed_path(typed))) {
    fail("{}: no such file; to accept the present findings in it, add --accept", typed);
  }
  return AcceptedFindings(
      invocation.host.gate().resolve(typed_path(typed), records ? Access::output : Access::files));
}

// A file that nothing judges does not stand in the way; one whose check was stopped does.
bool is_unfinished(const FileResult& file) {
  return file.verdict == Verdict::error || file.verdict == Verdict::skipped ||
         file.contract == Contract::unchecked ||
         (file.has_findings && file.validation()["finding_counts"]["unchecked"].count() > 0);
}

Exit exit_of_gate(const Scan& scan, bool may_be_empty) {
  if (exit_for(scan) == Exit::findings) {
    return Exit::findings;
  }
  const bool is_whole = scan.coverage.truncation_reasons.empty() &&
                        std::ranges::none_of(scan.files, is_unfinished) &&
                        std::ranges::none_of(scan.findings.items(), [](const Json& finding) {
                          return finding["severity"].text() == "unchecked";
                        });
  return is_whole && (may_be_empty || !scan.files.empty()) ? Exit::clean : Exit::incomplete;
}

struct Omission {
  const char* key;
  uint64_t count;
  const char* noun;
  const char* cause;
};

std::string note_of(const std::vector<Omission>& omissions) {
  std::vector<std::string> parts;
  for (const Omission& omission : omissions) {
    if (omission.count > 0) {
      parts.push_back(fmt::format("{} {}", counted(omission.count, omission.noun), omission.cause));
    }
  }
  return parts.empty() ? "" : "Left out: " + join(parts, ", ");
}

void write_problems(Terminal& terminal, const Scan& scan, const ShownPaths& shown, bool is_quiet) {
  for (const auto& [path, error] : scan.coverage.problems) {
    terminal.complain(fmt::format("{}: {}", shown(path), error));
  }
  for (const FileResult& file : scan.files) {
    if (is_quiet || !file.reason.empty()) {
      write_faults(terminal, shown(file.path), file);
    } else if (file.needs_attention()) {
      const Json validation = file.validation();
      write_findings(terminal, shown(file.path), validation);
      write_findings(terminal, shown(file.path), validation["contract"]);
    }
  }
}

} // namespace

std::vector<Parameter> with_repository_flags(std::vector<Parameter> flags) {
  using Type = Field::Type;
  flags.push_back({{.name = "changed",
                    .type = Type::any,
                    .description = "Only files that changed since this git ref; HEAD by default"}});
  flags.push_back({{.name = "exclude",
                    .type = Type::strings,
                    .description = "Leave out a name or a pattern; it may repeat"}});
  flags.push_back(
      {{.name = "no_ignore", .type = Type::boolean, .description = "Also what git ignores"}});
  flags.push_back({{.name = "accepted", .description = "A file of findings that do not fail"},
                   {Access::files, Access::output}});
  flags.push_back({{.name = "accept",
                    .type = Type::boolean,
                    .description = "Write the present findings to that file"}});
  flags.push_back(
      {{.name = "catalog", .description = "A local copy of SchemaStore's catalog.json"}});
  flags.push_back(
      {{.name = "quiet", .type = Type::boolean, .description = "Print only what fails"}, {}, 'q'});
  return flags;
}

bool is_repository_check(const Invocation& invocation) {
  const Json& values = invocation.values;
  return values.has("changed") || values.has("exclude") || values.has("accepted") ||
         values.has("accept") || names_folder(invocation);
}

void write_faults(Terminal& terminal, const std::string& shown, const FileResult& file) {
  if (!file.reason.empty()) {
    terminal.complain(fmt::format("{}: {}", shown, file.reason));
  } else if (file.needs_attention()) {
    const Json validation = file.validation();
    for (const Json* report : {&validation, &validation["contract"]}) {
      for (const Json& finding : (*report)["findings"].items()) {
        if (finding["severity"].text() != "warning") {
          write_finding(terminal, shown, finding);
        }
      }
    }
  }
}

Exit check_repository(Invocation& invocation, const InspectOptions& options) {
  Host& host = invocation.host;
  const std::vector<std::string> typed = invocation["files"].strings();
  if (contains(typed, "-")) {
    fail("standard input is in no repository; check it alone, or save it to a file");
  }
  if (options.arguments.has("schema_path") && names_folder(invocation)) {
    fail("--schema is for files that you name; for a folder, bind it in a [[files]] rule");
  }
  ShownPaths shown;
  std::vector<std::string> paths;
  for (const std::string& name : typed) {
    shown.add(paths.emplace_back(invocation.resolve(name, Access::files)), name);
  }
  std::optional<AcceptedFindings> accepted = accepted_findings(invocation);
  RepositoryScan result =
      scan_repository(host, invocation.control, paths, repository_options(invocation), options);
  Scan& scan = result.scan;
  if (!names_folder(invocation)) {
    // What no named file matches may well be elsewhere.
    scan.findings = Json::array();
  }
  for (const std::string& path : result.partly_staged) {
    invocation.terminal.complain(fmt::format(
        "warning: {}: what is staged differs from the file on disk, and was not checked; stage the "
        "file again, or stash the rest",
        shown(path)));
  }
  if (invocation["accept"].is_true()) {
    accepted->record(host, scan);
  }
  const auto tally = accepted ? accepted->remove_from(host, scan) : AcceptedFindings::Tally{};
  if (tally.locked > 0) {
    invocation.terminal.complain(fmt::format(
        "warning: {} cannot be accepted, as the rules are locked by {}; mend the files, or ask "
        "whoever keeps that policy",
        counted(tally.locked, "finding"), host.policy().entry("files").locked_by));
  }
  std::ranges::stable_sort(scan.files, {}, &FileResult::rank);

  const std::vector<Omission> omissions{
      {"ignored", result.ignored, "path", "ignored by git"},
      {"excluded", result.excluded, "path", "excluded"},
      {"unchanged", result.unchanged, "file", "unchanged"},
      {"without_schema_copy", result.without_schema_copy, "schema", "with no local copy"},
      {"accepted", tally.accepted, "finding", "accepted"},
      {"accepted_and_gone", tally.gone, "finding", "accepted and now gone"}};
  const std::string note = note_of(omissions);
  const Exit status = exit_of_gate(scan, invocation.values.has("changed") || result.excluded > 0);
  Terminal& terminal = invocation.terminal;
  if (is_report_format(invocation.format)) {
    report::Report made = scan_report(scan, shown, join(typed, ", "));
    made.is_cut_short = made.is_cut_short && status != Exit::clean;
    if (!note.empty()) {
      made.notes.push_back(note);
    }
    write_report(invocation, made);
  } else if (invocation.format == "json") {
    Json heading = scan.heading(paths.front());
    heading.set("errors", scan.errors(SIZE_MAX));
    for (const Omission& omission : omissions) {
      heading.slot("summary").slot("left_out").set(omission.key, omission.count);
    }
    write_json_list(terminal, heading, "files", scan.files.size(),
                    [&](size_t index) { return scan.files[index].scan_entry(); });
  } else {
    const bool is_quiet = invocation["quiet"].is_true();
    write_problems(terminal, scan, shown, is_quiet);
    // The summary has the faults that belong to no file.
    if (!is_quiet || scan.unmet_rules() > 0 || status == Exit::incomplete) {
      write_scan_summary(terminal, scan);
      terminal.write(note.empty() ? "" : note + '\n');
    }
  }
  return status;
}

} // namespace assay
