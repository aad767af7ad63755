// The tools that judge one file.
#include "check/batches.hpp"
#include "contracts/rules.hpp"
#include "sources/server_sources.hpp"
#include "tools/audit.hpp"
#include "tools/json_tools.hpp"
#include "workers/host.hpp"

#include <algorithm>

namespace assay {
namespace {

FileResult inspected(const Call& call) {
  return inspect_file(call.host, call.control, call["path"].text(), call.arguments, true);
}

// `validation` is `result` or a part of it. Its `finding_counts` stay whole.
void fit_findings(const Call& call, const Json& result, Json& validation) {
  for (Json* report : {validation.find("contract"), &validation}) {
    if (Json* findings = report != nullptr ? report->find("findings") : nullptr;
        findings != nullptr && shorten_to_fit(call.host, result, findings->items()) > 0) {
      report->set("findings_truncated", true);
    }
  }
}

Json fitted_inspection(const Call& call, const FileResult& file, Json additions = {}) {
  Json result = file.inspection();
  result.update(std::move(additions));
  fit_findings(call, result, result.slot("validation"));
  return result;
}

Json inspect_tool(const Call& call) { return fitted_inspection(call, inspected(call)); }

Json detect_corruption(const Call& call) {
  Json validation = inspected(call).validation();
  fit_findings(call, validation, validation);
  return validation;
}

Json diagnosis_of(const FileResult& file, const Catalog& catalog) {
  const Offering* format = find_named(catalog.formats(), file.format);
  const Json details = format != nullptr ? format->details : Json();
  const Json validation = file.validation();
  const auto diagnosis = [](const char* status, const char* severity, std::string explanation,
                            Json next_step) {
    return Json::object({{"status", status},
                         {"severity", severity},
                         {"explanation", std::move(explanation)},
                         {"recommended_next_step", std::move(next_step)}});
  };
  if (file.verdict == Verdict::valid &&
      (file.contract == Contract::broken || file.contract == Contract::unchecked)) {
    const Json& first = validation["contract"]["findings"].items().front();
    return diagnosis(file.fails() ? "contract_validation_failed" : "not_fully_checked",
                     file.fails() ? "error" : "warning",
                     "Its structure is sound. Of its contract: " + first["message"].text(),
                     first.has("help") ? first["help"]
                                       : "Correct the values named in `contract.findings`.");
  }
  if (file.verdict == Verdict::valid) {
    return diagnosis("no_structural_issue_detected", "info",
                     fmt::format("{} That says nothing of whether its values are right.{}",
                                 details["proves"].text(),
                                 file.has_findings ? " See the warnings in `findings`." : ""),
                     nullptr);
  }
  if (!file.has_findings) {
    return diagnosis("not_fully_checked", "warning", validation["note"].text(),
                     "Open it with the program that made it, or compare its hash with a trusted "
                     "one (verify_integrity).");
  }
  const std::string help = validation["findings"].items().front()["help"].text();
  if (file.verdict == Verdict::unchecked) {
    return diagnosis("not_fully_checked", "warning", validation["error"].text(), help);
  }
  return diagnosis("structural_validation_failed", "error", validation["error"].text(),
                   fmt::format("{}{}{}", details["advice"].text(),
                               help.empty() ? "" : " For the first finding: ", help));
}

Json diagnose_errors(const Call& call) {
  const FileResult file = inspected(call);
  return fitted_inspection(call, file,
                           Json::object({{"diagnosis", diagnosis_of(file, call.host.catalog())}}));
}

Json verify_integrity(const Call& call) {
  const bool has_hash = !call["expected_sha256"].is_null();
  const std::string expected = has_hash ? checked_sha256(call["expected_sha256"]) : "";
  const FileResult file = inspected(call);
  const bool matches = file.sha256 == expected;
  Json verdict =
      Json::object({{"format_validated", file.verdict == Verdict::valid},
                    {"integrity_verified", matches && file.verdict != Verdict::invalid}});
  if (has_hash) {
    verdict.set("expected_sha256", expected);
    verdict.set("hash_matches_expected", matches);
  } else {
    verdict.set("integrity_scope",
                "Only the structure was checked. Pass a trusted "
                "expected_sha256 to learn whether the bytes are the original's.");
  }
  return fitted_inspection(call, file, std::move(verdict));
}

Tool file_tool(std::string name, std::string description, Json (*run)(const Call&),
               std::vector<Argument> more = {}, OptionListing listing = OptionListing::main_names) {
  more.insert(more.begin(), path_argument("path", "A file", Access::files));
  return {
      std::move(name), std::move(description), with_reading_options(std::move(more), listing), run,
      Access::files,   &audit_envelope};
}

// With no folder granted, only a rule can bind a connection.
void let_take_connection(Tool& tool) {
  tool.arguments.front().field.description = "A file, or a connection";
  tool.arguments.front().takes_connection = true;
  tool.needs.reset();
  tool.is_available = [](const Host& host) {
    const Json::Array& rules = host.policy()["files"].items();
    return host.gate().grants(Access::files) ||
           (!server_sources(host).empty() && std::ranges::any_of(rules, contracts::binds));
  };
}

} // namespace

void add_file_tools(std::vector<Tool>& tools) {
  tools.push_back(
      file_tool("inspect_file",
                "Checks one file, and a schema if given: format, size, SHA-256, verdict, and each "
                "finding's place and next step. For a folder use scan_data.",
                inspect_tool,

                {{{.name = "schema_path", .description = "A JSON Schema, Table Schema or XSD file"},
                  Access::files},
                 {{.name = "table", .description = "For a Table Schema"}},
                 formats_argument()},
                OptionListing::names));
  let_take_connection(tools.back());
  tools.push_back(file_tool("detect_corruption",
                            "Only the verdict of inspect_file, which is the usual choice. `valid` "
                            "is null if it could not be judged.",
                            detect_corruption));
  tools.push_back(
      file_tool("diagnose_errors",
                "inspect_file plus a one-line diagnosis, for a file already known to be invalid.",
                diagnose_errors));
  tools.push_back(file_tool(
      "verify_integrity",
      "inspect_file plus a comparison with a known SHA-256, to confirm a copy or download.",
      verify_integrity, {{{.name = "expected_sha256", .description = "64 hex digits"}}}));
}

} // namespace assay
