#include "base/text.hpp"
#include "check/batches.hpp"
#include "check/deep_scan.hpp"
#include "check/own_schemas.hpp"
#include "check/packages.hpp"
#include "check/selection.hpp"
#include "cli/deep_output.hpp"
#include "cli/diagnostics.hpp"
#include "cli/reports.hpp"
#include "cli/repository_check.hpp"
#include "cli/scan_output.hpp"
#include "cli/source_operands.hpp"
#include "cli/start.hpp"
#include "policy/reading.hpp"
#include "tools/audit.hpp"

#include <algorithm>

namespace assay {
namespace {

Exit scan(Invocation& invocation) {
  ShownPaths shown;
  const std::vector<std::string> folders = resolve_folders(invocation, shown);
  Scan result =
      scan_files(invocation.host, invocation.control,
                 walk_for_scan(invocation.host, invocation.control, folders, invocation.values),
                 {.excerpts = invocation.format == "html",
                  .contracts = true,
                  .arguments = reading_arguments(invocation.values)});
  if (invocation["deep"].is_true()) {
    examine_tables(invocation.host, invocation.control, result, invocation.values);
  }
  Terminal& terminal = invocation.terminal;
  if (is_report_format(invocation.format)) {
    write_report(invocation,
                 scan_report(result, shown, join(invocation["folders"].strings(), ", ")));
  } else if (invocation.format == "json") {
    Json heading = result.heading(folders.front());
    heading.set("roots", folders);
    heading.set("errors", result.errors(SIZE_MAX));
    write_json_list(terminal, heading, "files", result.files.size(),
                    [&](size_t index) { return result.files[index].scan_entry(); });
  } else {
    write_scan_table(terminal, result, shown);
    terminal.write(result.files.empty() ? "" : "\n");
    if (invocation["deep"].is_true()) {
      write_table_findings(terminal, result, shown);
    }
    write_scan_summary(terminal, result);
  }
  return exit_for(result);
}

Json check_entry(const FileResult& file) {
  return file.verdict == Verdict::error
             ? Json::object({{"path", file.path}, {"error", file.reason}})
             : file.inspection();
}

// Which files the foreign keys were looked up in.
std::string references_clause(const Json::Array& checks) {
  std::vector<std::string> paths;
  for (const Json& check : checks) {
    for (const auto& [resource, files] : check["references"].members()) {
      for (const std::string& path : files.strings()) {
        paths.push_back(from_here(path));
      }
    }
  }
  return paths.empty() ? "" : printable(fmt::format(" (keys from {})", join(paths, ", ")));
}

std::string contract_clause(const Terminal& terminal, Contract verdict, const Json& contract) {
  if (verdict == Contract::none) {
    return "";
  }
  if (verdict == Contract::unchecked) {
    return ", but its contract is " + terminal.paint("unchecked", Style::yellow);
  }
  const Json::Array& checks = contract["checks"].items();
  if (verdict != Contract::broken) {
    if (checks.empty()) {
      return "";
    }
    return (checks.front().has("rule") ? ", and keeps its contract" : ", and matches the schema") +
           references_clause(checks);
  }
  std::string extent = counted(contract["finding_counts"]["error"].count(), "error");
  const auto has_failed = [](const Json& check) { return check["failing_rows"].count() > 0; };
  if (const auto failed = std::ranges::find_if(checks, has_failed);
      std::ranges::count_if(checks, has_failed) == 1 && failed->has("rows")) {
    extent += fmt::format("; {} of {} failed", with_commas((*failed)["failing_rows"].count()),
                          counted((*failed)["rows"].count(), "row"));
  }
  return fmt::format(", but {} ({})", terminal.paint("breaks its contract", Style::red), extent);
}

void write_check(Terminal& terminal, const std::string& shown, const FileResult& file) {
  if (file.verdict == Verdict::error) {
    terminal.complain(fmt::format("{}: {}", shown, file.reason));
    return;
  }
  const Json validation = file.validation();
  write_findings(terminal, shown, validation);
  write_findings(terminal, shown, validation["contract"]);
  if (file.verdict == Verdict::valid) {
    const bool passes = file.contract != Contract::broken && file.contract != Contract::unchecked;
    terminal.line("{}: {} {}{}", printable(shown),
                  terminal.paint(file.is_server ? "read from" : "valid",
                                 passes ? Style::green : Style::plain),
                  file.format, contract_clause(terminal, file.contract, validation["contract"]));
  } else if (!file.has_findings) {
    terminal.line("{}: {}: {}", printable(shown), terminal.paint("unchecked", Style::yellow),
                  shown == "-" ? "name the format of standard input, as in --as json"
                               : "no plugin judges this kind of file; see assay plugins list");
  }
}

// In the order typed, and with what cannot be resolved as an error.
Scan named_files(const Invocation& invocation) {
  Scan named;
  for (const std::string& typed : invocation["files"].strings()) {
    FileResult& file = named.files.emplace_back(FileResult{typed});
    if (server_operand(invocation, typed)) {
      file.is_server = true;
      continue;
    }
    try {
      file.path = invocation.resolve(typed, Access::files);
      file.size = os::status_of(file.path).value_or(os::FileStatus{}).size;
    } catch (const Error& error) {
      file.path = typed_path(typed);
      file.blame(error.what());
    }
  }
  return named;
}

Exit check(Invocation& invocation) {
  const bool as_json = invocation.format == "json";
  Json arguments = reading_arguments(invocation.values);
  if (const Json& schema = invocation["schema"]; schema.is_string()) {
    arguments.set("schema_path", invocation.resolve(schema.text(), Access::files));
    arguments.set("table", invocation["table"]);
    arguments.set("formats", !invocation["no_formats"].is_true());
  } else if (invocation["no_formats"].is_true() || invocation["table"].is_string()) {
    fail("--table and --no-formats have no effect without --schema; add it, or leave them out");
  }
  const InspectOptions options{.hash = as_json,
                               .facts = as_json,
                               .excerpts = true,
                               .contracts = true,
                               .arguments = arguments};
  if (is_repository_check(invocation)) {
    return check_repository(invocation, options);
  }
  Scan result = named_files(invocation);
  inspect_files(invocation.host, invocation.control, result.files, options);
  apply_own_schemas(invocation.host, invocation.control, result.files, options,
                    invocation["catalog"].text());
  if (!arguments.has("schema_path")) {
    check_packages(invocation.host, invocation.control, result.files, options);
  }

  Terminal& terminal = invocation.terminal;
  std::vector<std::string> typed = invocation["files"].strings();
  while (typed.size() < result.files.size()) {
    typed.push_back(from_here(result.files[typed.size()].path));
  }
  if (is_report_format(invocation.format)) {
    ShownPaths shown;
    for (size_t index = 0; index < typed.size(); ++index) {
      shown.add(result.files[index].path, typed[index]);
    }
    write_report(invocation, scan_report(result, shown, counted(typed.size(), "file")));
  } else if (as_json && typed.size() == 1) {
    terminal.write_json(check_entry(result.files.front()));
  } else if (as_json) {
    write_json_list(terminal, Json::object({{"summary", result.summary()}}), "files", typed.size(),
                    [&](size_t index) { return check_entry(result.files[index]); });
  } else {
    const bool is_quiet = invocation["quiet"].is_true();
    for (size_t index = 0; index < typed.size(); ++index) {
      const FileResult& file = result.files[index];
      if (is_quiet && file.verdict != Verdict::unchecked) {
        write_faults(terminal, typed[index], file);
      } else {
        write_check(terminal, typed[index], file);
      }
    }
    if (typed.size() > 1 && !is_quiet) {
      write_scan_summary(terminal, result);
    }
  }
  if (result.count(Verdict::error) > 0) {
    return Exit::failure;
  }
  // A file that was named and not judged is no pass.
  const Exit status = exit_for(result);
  return status == Exit::clean && result.count(Verdict::unchecked) > 0 ? Exit::incomplete : status;
}

} // namespace

void add_audit_commands(std::vector<Command>& commands) {
  const Parameter hidden{
      {.name = "hidden", .type = Field::Type::boolean, .description = "Open dot names too"}};
  commands.push_back(
      {.name = "scan",
       .summary = "Audit folders: hash, format and verdict for every file",
       .examples = "  assay scan ~/data\n"
                   "  assay scan drops/ --max-depth 1 --format json\n"
                   "  assay scan drops/ --format html > report.html",
       .operands = {folders_operand()},
       .flags = with_flags(with_flags({{deep_option()}, hidden}, scan_limits()), reading_options()),
       .run = scan,
       .formats = formats_with_reports()});
  commands.push_back(
      {.name = "check",
       .summary = "Check files or a repository, and show each finding as file:line:column",
       .examples = "  assay check orders.csv config.yaml\n"
                   "  assay check . --changed origin/main --exclude tests/fixtures\n"
                   "  assay check events.jsonl --schema event.schema.json\n"
                   "  assay check orders.csv --schema shop.odcs.yaml\n"
                   "  assay check datapackage.json\n"
                   "  assay check export.csv --encoding windows-1252\n"
                   "  gunzip -c events.json.gz | assay check - --as json",
       .operands = {{{.name = "files",
                      .type = Field::Type::strings,
                      .description = "Files, folders and connections, or - for standard input",
                      .required = true},
                     {Access::files}}},
       .flags = with_flags(
           with_repository_flags(
               {{{.name = "schema",
                  .description =
                      "A JSON Schema, XSD, Table Schema, Data Package, ODCS or dbt file"},
                 {Access::files}},
                {{.name = "table",
                  .description = "Which sheet, or which table of the contract, to use"}},
                {{.name = "no_formats",
                  .type = Field::Type::boolean,
                  .description = "Do not assert the schema's `format`"}}}),
           reading_options()),
       .run = check,
       .formats = formats_with_reports()});
}

} // namespace assay
