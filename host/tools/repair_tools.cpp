#include "repair/write_path.hpp"
#include "tools/audit.hpp"

namespace assay {
namespace {

// Their `finding_counts` stay whole.
void keep_first_findings(Json& validation) {
  constexpr size_t kept = 3;
  for (Json* report : {validation.find("contract"), &validation}) {
    if (report != nullptr && (*report)["findings"].items().size() > kept) {
      report->slot("findings").items().resize(kept);
      report->set("findings_truncated", true);
    }
  }
}

Json fitted(const Call& call, Json result) {
  keep_first_findings(result.slot("validation"));
  shorten_to_fit(call.host, result, result.slot("edits").items());
  uint64_t total = 0;
  for (const auto& [kind, count] : result["edit_counts"].members()) {
    total += count.count();
  }
  result.set("edits_truncated", result["edits"].items().size() < total);
  return result;
}

Json preview_repair(const Call& call) {
  return fitted(call, propose_repair(call.host, call.control, call["path"].text(), call.arguments)
                          .summary.to_json());
}

Json repair_data(const Call& call) {
  if (!call["confirm"].is_true()) {
    refuse("`confirm` must be true; show the user the preview_repair, and get their approval");
  }
  Json arguments = call.arguments;
  arguments.set("expected_sha256", checked_sha256(call["expected_sha256"]));
  Json result = repair_file(call.host, call.control, call["path"].text(), arguments);
  result.erase("edits");
  keep_first_findings(result.slot("validation"));
  return result;
}

Argument strategy_argument(bool required) {
  return {{.name = "strategy",
           .description = "json_format, json_syntax, json_schema, csv_normalize or to_utf8",
           .required = required}};
}

Argument schema_argument() {
  return {{.name = "schema_path", .description = "For json_schema"}, Access::files};
}

} // namespace

void add_repair_tools(std::vector<Tool>& tools) {
  tools.push_back({"preview_repair",
                   "Lists the edits that would mend a damaged file, each a syntax fix, guess or "
                   "loss. Writes nothing; repair_data applies them.",
                   with_reading_options({path_argument("path", "A file", Access::files),
                                         strategy_argument(false), schema_argument()}),
                   preview_repair, Access::files, &audit_envelope});
  tools.push_back(
      {"repair_data",
       "Repairs a file in place, keeping a backup. Call preview_repair first, and get the user's "
       "approval.",
       with_reading_options({path_argument("path", "A file", Access::repair),
                             strategy_argument(true),
                             {{.name = "confirm", .type = Field::Type::boolean, .required = true}},
                             {{.name = "expected_sha256",
                               .description = "The file's present hash",
                               .required = true}},
                             {accept_field()},
                             schema_argument()}),
       repair_data, Access::repair, &audit_envelope, true});
}

} // namespace assay
