#include "base/text.hpp"
#include "baseline/baseline.hpp"
#include "baseline/server_tables.hpp"
#include "baseline/verify.hpp"
#include "cli/reports.hpp"
#include "cli/scan_output.hpp"
#include "cli/source_operands.hpp"
#include "cli/start.hpp"
#include "os/writing.hpp"
#include "policy/reading.hpp"
#include "sources/server_sources.hpp"

namespace assay {
namespace {

std::string resolved(const Invocation& invocation, const char* name, Access access) {
  if (invocation[name].text() == "-") {
    fail("baselines need a folder and a file with names, not -; give their paths");
  }
  return invocation.resolve(invocation[name].text(), access);
}

std::string folder_or_connection(const Invocation& invocation) {
  const std::string& typed = invocation["folder"].text();
  return server_operand(invocation, typed) ? typed : resolved(invocation, "folder", Access::files);
}

// A key is no root, so that no worker can read the folder that it is in.
std::string key_path(const Invocation& invocation) {
  return invocation["key"].is_null() ? "" : typed_path(invocation["key"].text());
}

Json summary_of(const baseline::Baseline& saved) {
  uint64_t tables = 0;
  uint64_t invalid = 0;
  for (const Json& file : saved.files) {
    tables += file["tables"].items().size();
    invalid += file["verdict"].text() == "invalid" ? 1 : 0;
  }
  return Json::object({{"files", saved.files.size()}, {"tables", tables}, {"invalid", invalid}});
}

Exit save(Invocation& invocation) {
  const std::string folder = folder_or_connection(invocation);
  const std::string path = resolved(invocation, "file", Access::output);
  const std::string key = key_path(invocation);
  if (const auto status = os::status_of(path);
      status && status->size > 0 && !baseline::is_baseline_text(baseline::read_text(path))) {
    refuse("{}: this file is no baseline, so it is not replaced; choose another name", path);
  }
  // A key that cannot sign should fail before the scan, not after it.
  baseline::to_text({}, key);

  const std::optional<Source> server = server_source(invocation.host, folder);
  const Json reading = reading_arguments(invocation.values);
  if (server) {
    require_no_reading_options(*server, ReadingOptions::from(reading));
  }
  Walk walk =
      server ? Walk() : baseline::walk_without(invocation.host, invocation.control, folder, path);
  const Coverage coverage = walk.coverage;
  const baseline::Baseline saved =
      server
          ? baseline::record(invocation.host, invocation.control, *server)
          : baseline::record(invocation.host, invocation.control, folder, std::move(walk), reading);
  os::write_file(path, baseline::to_text(saved, key), true);

  const Json summary = summary_of(saved);
  Terminal& terminal = invocation.terminal;
  if (invocation.format == "json") {
    terminal.write_json(Json::object(
        {{"root", folder}, {"baseline", path}, {"signed", !key.empty()}, {"summary", summary}}));
    return Exit::clean;
  }
  terminal.line("Saved {}{} in {}{}",
                server ? "" : counted(summary["files"].count(), "file") + " and ",
                counted(summary["tables"].count(), "table"), printable(invocation["file"].text()),
                key.empty() ? "" : ", signed");
  if (summary["invalid"].count() > 0) {
    terminal.line("Already invalid: {}; assay scan says why",
                  counted(summary["invalid"].count(), "file"));
  }
  write_coverage(terminal, coverage);
  return Exit::clean;
}

void write_verification(Terminal& terminal, const Json& result) {
  for (const Json& change : result["changes"].items()) {
    const std::string& severity = change["severity"].text();
    const Style lesser = severity == "warning" ? Style::yellow : Style::faint;
    terminal.line(
        "{} {}",
        terminal.paint(fmt::format("{:<8}", severity), severity == "error" ? Style::red : lesser),
        printable(change["message"].text()));
  }
  const Json& summary = result["summary"];
  if (contains(summary["truncation_reasons"].strings(), "signature")) {
    return;
  }
  const char* noun = result.has("server") ? "table" : "file";
  std::vector<std::string> counts;
  for (const char* kind :
       {"unchanged", "changed", "resaved", "moved", "missing", "added", "not_checked"}) {
    if (summary[kind].count() > 0) {
      counts.push_back(with_commas(summary[kind].count()) + ' ' + join(split(kind, '_'), " "));
    }
  }
  terminal.line("{}{} recorded: {}", result["changes"].items().empty() ? "" : "\n",
                counted(summary["files_recorded"].count(), noun),
                counts.empty() ? "the folder has none either" : join(counts, ", "));
  if (const uint64_t drifted = summary["drifted"].count(); summary.has("drifted")) {
    terminal.line("Drift: {}", drifted == 0 ? "none found" : "in " + counted(drifted, noun));
  }
  if (result.has("note")) {
    terminal.line("{}", terminal.paint(result["note"].text(), Style::yellow));
  }
  write_coverage(terminal,
                 {.problems = {}, .truncation_reasons = summary["truncation_reasons"].strings()});
  if (result["signature"]["status"].text() != "unsigned") {
    terminal.line("{}", result["signature"]["message"].text());
  }
}

Exit verify(Invocation& invocation) {
  const Json result = baseline::verify(invocation.host, invocation.control,
                                       {folder_or_connection(invocation),
                                        resolved(invocation, "file", Access::files),
                                        key_path(invocation), invocation["drift"].is_true()});
  if (is_report_format(invocation.format)) {
    write_report(invocation, baseline_report(result, invocation["folder"].text()));
  } else if (invocation.format == "json") {
    invocation.terminal.write_json(result);
  } else {
    write_verification(invocation.terminal, result);
  }
  if (baseline::shows_difference(result)) {
    return Exit::findings;
  }
  const Json& summary = result["summary"];
  return summary["truncated"].is_true() || summary["not_checked"].count() > 0 ? Exit::incomplete
                                                                              : Exit::clean;
}

} // namespace

void add_baseline_commands(std::vector<Command>& commands) {
  const Parameter folder{{.name = "folder", .required = true}, {Access::files}};
  commands.push_back(
      {.name = "baseline save",
       .summary = "Record a folder: hashes, verdicts, and the shape of each table",
       .examples = "  assay baseline save drop --file drop.baseline.json\n"
                   "  assay baseline save drop --file drop.baseline.json --key signing.pem",
       .operands = {folder},
       .flags = with_flags(
           {{{.name = "file", .description = "The baseline to write", .required = true},
             {Access::output}},
            {{.name = "key", .description = "An Ed25519 private key (PEM) to sign it with"}}},
           reading_options()),
       .run = save,
       .audience = Audience::reader});
  commands.push_back(
      {.name = "baseline verify",
       .summary = "Explain what changed in a folder since its baseline",
       .examples = "  assay baseline verify drop --file drop.baseline.json --key signing.pub\n"
                   "  assay baseline verify drop --file drop.baseline.json --drift\n"
                   "  assay baseline verify release --file release/SHA256SUMS",
       .operands = {folder},
       .flags =
           {{{.name = "file", .description = "A baseline, or a sha256sum list", .required = true},
             {Access::files}},
            {{.name = "key",
              .description = "The Ed25519 public key (PEM) that must have signed it"}},
            {baseline::drift_option()}},
       .run = verify,
       .formats = formats_with_reports(),
       .audience = Audience::reader});
}

} // namespace assay
