#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/diagnostics.hpp"
#include "policy/reading.hpp"
#include "repair/write_path.hpp"
#include "tools/audit.hpp"

namespace assay {
namespace {

std::string quoted_side(const Json& text) { return text.is_null() ? "(withheld)" : text.dump(); }

void write_edits(Terminal& terminal, const std::string& shown, const Json& result) {
  Grid grid;
  for (const Json& edit : result["edits"].items()) {
    const std::string& kind = edit["kind"].text();
    grid.add({{fmt::format("{}:{}:{}", shown, edit["line"].text(), edit["column"].text())},
              {kind, kind == "syntax" ? Style::green : Style::red},
              {fmt::format("{} -> {}", quoted_side(edit["before"]), quoted_side(edit["after"]))},
              {edit["reason"].text(), Style::faint}});
  }
  grid.write(terminal);
  std::vector<std::string> kinds;
  uint64_t total = 0;
  for (const auto& [kind, count] : result["edit_counts"].members()) {
    total += count.count();
    if (count.count() > 0) {
      kinds.push_back(fmt::format("{} {}", with_commas(count.count()), kind));
    }
  }
  if (total == 0) {
    terminal.line("{}: the whole file is written anew", result["strategy"].text());
    return;
  }
  const size_t listed = result["edits"].items().size();
  terminal.line("{}: {} ({}){}", result["strategy"].text(), counted(total, "edit"),
                join(kinds, ", "), listed < total ? fmt::format(", {} of them shown", listed) : "");
}

void write_outcome(Terminal& terminal, const std::string& shown, const Json& result) {
  if (result["validation"]["valid"] == Json(false)) {
    terminal.line("These faults remain, for another repair:");
    write_findings(terminal, shown, result["validation"]);
  } else if (leaves_faults(result)) {
    terminal.line("These faults have no safe repair, and need correcting by hand{}:",
                  result["changed"].is_true() ? " (places are those after the edits)" : "");
    write_findings(terminal, shown, result["validation"]["contract"]);
  }
  if (!result["changed"].is_true()) {
    terminal.line("{}: {} has nothing to change", printable(shown), result["strategy"].text());
    return;
  }
  if (result.has("edits")) {
    write_edits(terminal, shown, result);
  }
  if (result.has("message")) {
    terminal.line("{}\nBackup: {}", result["message"].text(),
                  printable(result["backup_path"].text()));
    return;
  }
  std::string flags = "--write";
  for (const char* kind : {"guess", "loss"}) {
    flags += result["edit_counts"][kind].count() > 0 ? fmt::format(" --accept {}", kind) : "";
  }
  terminal.line("Nothing was written. To make these edits, with a backup, add {}", flags);
}

Exit repair(Invocation& invocation) {
  const std::string& typed = invocation["file"].text();
  const bool undoes = invocation["undo"].is_true();
  const bool writes = invocation["write"].is_true();
  if (undoes && writes) {
    fail("--write and --undo contradict each other; give one");
  }
  if ((undoes || writes) && typed == "-") {
    fail("standard input cannot be written to; save it to a file");
  }
  Json arguments = invocation.values;
  if (arguments.has("schema")) {
    arguments.set("schema_path", invocation.resolve(arguments["schema"].text(), Access::files));
  }
  if (arguments.has("expected_sha256")) {
    arguments.set("expected_sha256", checked_sha256(arguments["expected_sha256"]));
  }
  const std::string path =
      invocation.resolve(typed, undoes || writes ? Access::repair : Access::files);
  Json result;
  if (undoes) {
    result = undo_repair(path);
  } else if (writes) {
    result = repair_file(invocation.host, invocation.control, path, arguments);
  } else {
    result = propose_repair(invocation.host, invocation.control, path, arguments).summary.to_json();
  }
  if (invocation.format == "json") {
    invocation.terminal.write_json(result);
  } else {
    write_outcome(invocation.terminal, typed, result);
  }
  const bool has_unwritten_edits = result["changed"].is_true() && !undoes && !writes;
  return has_unwritten_edits || leaves_faults(result) ? Exit::findings : Exit::clean;
}

} // namespace

void add_repair_commands(std::vector<Command>& commands) {
  constexpr auto boolean = Field::Type::boolean;
  commands.push_back(
      {.name = "repair",
       .summary = "Show the edits that mend a file; make them with --write",
       .examples = "  assay repair settings.json\n"
                   "  assay repair settings.json --write --accept guess\n"
                   "  assay repair orders.csv --strategy csv_normalize --write\n"
                   "  assay repair orders.csv --undo",
       .operands = {{{.name = "file", .required = true}, {Access::files, Access::repair}}},
       .flags = with_flags(
           {{{.name = "strategy",
              .description = "One from assay plugins list; by default, chosen for the file"}},
            {{.name = "schema", .description = "A JSON Schema to mend by"}, {Access::files}},
            {{.name = "write", .type = boolean, .description = "Make the edits, with a backup"}},
            {accept_field()},
            {{.name = "expected_sha256", .description = "Write only if the file has this hash"}},
            {{.name = "undo", .type = boolean, .description = "Put the last backup back"}}},
           reading_options()),
       .run = repair});
}

} // namespace assay
