#include "export/export.hpp"
#include "tools/sql_tools.hpp"
#include "tools/table.hpp"
#include "workers/host.hpp"

#include <algorithm>

namespace assay {

namespace {

Json export_query(const Call& call) {
  Json result = exporting::export_query(
                    call.host, call.control, query_of(call),
                    {call["path"].text(), call["overwrite"].is_true(), call["exact"].is_true()})
                    .to_json(call.host);
  tables::fit_receipts(result.slot("reading"),
                       call.host.policy()["limits.result_bytes"].count() / 4);
  return result;
}

} // namespace

// It takes run_query's arguments.
void add_export_tools(std::vector<Tool>& tools) {
  std::vector<Argument> arguments = std::ranges::find(tools, "run_query", &Tool::name)->arguments;
  arguments.insert(
      arguments.begin() + 1,
      {{{.name = "path",
         .description = "Ending in .csv, .tsv, .json, .jsonl, .md, .html, .xlsx or .parquet",
         .required = true},
        Access::output},
       {{.name = "overwrite", .type = Field::Type::boolean}},
       {{.name = "exact",
         .type = Field::Type::boolean,
         .description = "No ' before CSV text that looks like a formula"}}});
  tools.push_back(
      {.name = "export_query",
       .description = "As run_query, but writes every row to a file: to save a result or convert a "
                      "table. Masked values stay masked.",
       .arguments = std::move(arguments),
       .run = export_query,
       .needs = Access::output,
       .writes = true,
       .is_available = [](const Host& host) { return is_granted(host, Access::tables); }});
}

} // namespace assay
