#include "base/text.hpp"
#include "check/duplicates.hpp"
#include "cli/key_diff_output.hpp"
#include "cli/scan_output.hpp"
#include "cli/source_operands.hpp"
#include "diff/compare.hpp"
#include "diff/line_diff.hpp"
#include "policy/reading.hpp"
#include "tools/audit.hpp"

#include <algorithm>

namespace assay {
namespace {

void write_group(Terminal& terminal, const DuplicateGroup& group, const ShownPaths& shown) {
  const std::string title = group.copies.size() == 1
                                ? fmt::format("{} names for one file", group.path_count())
                                : fmt::format("{} copies", with_commas(group.copies.size()));
  terminal.line("{} of {}  {}", terminal.paint(title, Style::bold), human_size(group.size),
                terminal.paint(group.sha256.substr(0, 12), Style::faint));
  for (const std::vector<std::string>& paths : group.copies) {
    for (const std::string& path : paths) {
      terminal.line("  {}{}", printable(shown(path)),
                    &path == &paths.front() ? "" : "  (a hard link to the one above)");
    }
  }
  terminal.write("\n");
}

Exit dups(Invocation& invocation) {
  ShownPaths shown;
  const std::vector<std::string> folders = resolve_folders(invocation, shown);
  const Duplicates found =
      find_duplicates(invocation.control, walk_folders(invocation.host, invocation.control, folders,
                                                       invocation.values));
  Terminal& terminal = invocation.terminal;
  Json heading = found.heading(folders.front());
  const Json errors = heading.set("errors", found.scan.errors(SIZE_MAX));
  if (invocation.format == "json") {
    write_json_list(terminal, heading, "groups", found.groups.size(),
                    [&](size_t index) { return found.groups[index].to_json(); });
  } else {
    for (const Json& error : errors.items()) {
      terminal.complain(fmt::format("{}: {}", shown(error["path"].text()), error["error"].text()));
    }
    for (const DuplicateGroup& group : found.groups) {
      write_group(terminal, group, shown);
    }
    terminal.line("{} compared: {} of duplicates, with {} in spare copies",
                  counted(found.scan.count(Verdict::unchecked), "file"),
                  counted(found.groups.size(), "group"),
                  human_size(heading["reclaimable_bytes"].count()));
    write_coverage(terminal, found.scan.coverage);
  }
  if (std::any_of(found.groups.begin(), found.groups.end(),
                  [](const DuplicateGroup& group) { return group.copies.size() > 1; })) {
    return Exit::findings;
  }
  return heading["scan_truncated"].is_true() || !errors.items().empty() ? Exit::incomplete
                                                                        : Exit::clean;
}

// A pipe gets the bytes as they are, for `patch`.
void write_diff(Terminal& terminal, std::string_view diff) {
  if (!terminal.is_interactive()) {
    terminal.write(diff);
    return;
  }
  for (std::string_view line : lines_of(diff)) {
    line.remove_suffix(1);
    const Style change = line.starts_with('+') ? Style::green : Style::red;
    const Style other = line.starts_with(' ') ? Style::plain : Style::faint;
    terminal.line("{}",
                  terminal.paint(printable(line), line.find_first_of("+-") == 0 ? change : other));
  }
}

Exit diff(Invocation& invocation) {
  if (!invocation["key"].is_null()) {
    return write_key_diff(invocation);
  }
  if (server_operand(invocation, invocation["old"].text()) ||
      server_operand(invocation, invocation["new"].text())) {
    fail("a server's table is compared by rows; name the columns that identify one with --key");
  }
  const std::string left = invocation.resolve(invocation["old"].text(), Access::files);
  const std::string right = invocation.resolve(invocation["new"].text(), Access::files);
  if (invocation.format == "csv" || !invocation["table"].is_null()) {
    fail("--table and --format csv are for a diff of rows; name the columns that identify a row "
         "with --key");
  }
  const Json result =
      compare_files(invocation.host, invocation.control, left, right, invocation.values);
  Terminal& terminal = invocation.terminal;
  if (invocation.format != "json" && result.has("meaning")) {
    // Its first word keeps `patch` from taking a file's name for a command.
    terminal.line("Summary: {}", printable(result["meaning"]["summary"].text()));
  }
  if (invocation.format == "json") {
    terminal.write_json(result);
  } else if (result["identical"].is_true()) {
    terminal.line("The files are identical: {}", result["left_sha256"].text());
  } else if (result.has("note")) {
    terminal.line("The files differ ({} and {}); {}", human_size(result["left_size_bytes"].count()),
                  human_size(result["right_size_bytes"].count()), printable(result["note"].text()));
  } else {
    write_diff(terminal, result["text_diff"].text());
  }
  return result["identical"].is_true() ? Exit::clean : Exit::findings;
}

} // namespace

void add_compare_commands(std::vector<Command>& commands) {
  commands.push_back({.name = "dups",
                      .summary = "Find files with the same contents",
                      .examples = "  assay dups ~/data /mnt/archive",
                      .operands = {folders_operand()},
                      .flags = with_flags({}, scan_limits()),
                      .run = dups,
                      .needs_worker = false});
  commands.push_back(
      {.name = "diff",
       .summary = "Show what changed between two versions of a file",
       .examples = "  assay diff last-week.csv this-week.csv\n"
                   "  assay diff last-week.csv this-week.xlsx --key order_id",
       .operands = {{{.name = "old", .required = true}, {Access::files}},
                    {{.name = "new", .required = true}, {Access::files}}},
       .flags = with_flags(
           {{{.name = "key",
              .description = "Show the rows that changed, paired by these columns: a,b"}},
            {{.name = "table", .description = "With --key: the table or sheet"}}},
           reading_options()),
       .run = diff,
       .formats = {"text", "json", "csv"}});
}

} // namespace assay
