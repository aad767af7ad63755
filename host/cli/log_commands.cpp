#include "base/text.hpp"
#include "cli/diagnostics.hpp"
#include "cli/start.hpp"
#include "contracts/bound.hpp"
#include "log/search.hpp"
#include "log/verify.hpp"
#include "os/system.hpp"
#include "policy/state.hpp"

#include <assay/values/dates.hpp>

#include <algorithm>
#include <span>

namespace assay {
namespace {

std::string log_path(const Invocation& invocation, const Json& named) {
  return named.is_null() ? audit_log_path(invocation.host.policy()) : typed_path(named.text());
}

Exit exit_for(const Json& verified) {
  if (!verified["valid"].is_true()) {
    return Exit::findings;
  }
  return verified["first_entry"].count() > 1 ? Exit::incomplete : Exit::clean;
}

Exit verify(Invocation& invocation) {
  const std::string path = log_path(invocation, invocation["file"]);
  const Json result = verify_log(path);
  const uint64_t first = result["first_entry"].count();
  Terminal& terminal = invocation.terminal;
  if (invocation.format == "json") {
    terminal.write_json(result);
  } else {
    for (const Json& finding : result["findings"].items()) {
      write_finding(terminal, finding["path"].text(), finding);
    }
    terminal.line("{}: {}, {}", printable(path), counted(result["entries"].count(), "call"),
                  result["valid"].is_true() ? "chain intact, head " + result["head"].text()
                                            : "chain broken");
    if (first > 1) {
      terminal.line("The rotated files with entries 1 to {} are not here.", first - 1);
    }
  }
  return exit_for(result);
}

// A date, a time or an age, spelled as the log's times are.
std::string time_of(const std::string& typed) {
  constexpr double ns_in_second = 1e9;
  const auto date = values::WrittenDate::read(typed);
  if (const auto day = date ? date->day(values::DateOrder::ymd) : std::nullopt;
      day && !date->needs_order()) {
    std::string time = date->iso_text(*day, 3, true);
    std::ranges::replace(time, ' ', 'T');
    return time;
  }
  try {
    const double age_ns = contracts::seconds_of(typed) * ns_in_second;
    return os::utc_time(
        static_cast<int64_t>(std::max(static_cast<double>(os::now_ns()) - age_ns, 0.0)), true);
  } catch (const Error&) {
    fail("--since takes an age such as 7d or 36h, or a time such as 2026-03-02 or "
         "2026-03-02T09:30Z, and not `{}`",
         typed);
  }
}

LogSearch search_of(const Invocation& invocation) {
  for (const char* flag : {"since", "who", "file"}) {
    if (invocation[flag] == "") {
      fail("--{} is empty; give it a value, or leave it out", flag);
    }
  }
  const std::string& since = invocation["since"].text();
  const std::string& file = invocation["file"].text();
  return {since.empty() ? "" : time_of(since), invocation["who"].text(), file,
          file.empty() ? "" : typed_path(file)};
}

void write_entry(Terminal& terminal, const Json& entry, const Json::Array& reads) {
  constexpr size_t most_listed = 10;
  std::string line =
      fmt::format("{} {} {}", entry["ts"].text(), entry["tool"].text(), entry["status"].text());
  for (const char* part : {"token", "address", "client", "user"}) {
    if (const Json& name = entry["who"][part]; name.is_string()) {
      // A client names itself, and must not be able to forge the other parts.
      const bool is_word = name.text().find_first_of(" =\"") == std::string::npos;
      line += fmt::format(" {}={}", part, is_word ? name.text() : name.dump());
    }
  }
  terminal.line("{}", printable(line));
  if (!entry.has("read")) {
    terminal.line("  what it read is not recorded; it asked for {}",
                  printable(entry["args"].dump()));
  }
  for (const Json& item : std::span(reads).first(std::min(reads.size(), most_listed))) {
    const std::string tables = join(item["tables"].strings(), ", ");
    terminal.line("  {}{}{}",
                  item.has("files") ? counted(item["files"].count(), "unlisted file") + " in " : "",
                  printable(item["source"].text()),
                  tables.empty() ? "" : printable(" (" + tables + ")"));
  }
  if (reads.size() > most_listed) {
    terminal.line("  and {} more; --format json lists all",
                  with_commas(reads.size() - most_listed));
  }
}

Exit show(Invocation& invocation) {
  const LogSearch search = search_of(invocation);
  Terminal& terminal = invocation.terminal;
  const bool is_json = invocation.format == "json";
  uint64_t shown = 0;
  uint64_t unknown = 0;
  const Json verified = verify_log(log_path(invocation, invocation["log"]), [&](const Json& entry) {
    if (!search.covers(entry) || !search.has_file(entry)) {
      unknown += search.cannot_tell(entry) ? 1 : 0;
    } else if (is_json) {
      terminal.write((shown++ == 0 ? "{\"entries\": [\n" : ",\n") + entry.dump());
    } else {
      write_entry(terminal, entry, search.reads_of(entry));
      ++shown;
    }
  });
  if (is_json) {
    terminal.line("{}\n], \"chain_intact\": {}, \"not_recorded\": {}}}",
                  shown == 0 ? "{\"entries\": [" : "", verified["valid"].is_true(), unknown);
  } else {
    terminal.line("{} of {}", with_commas(shown), counted(verified["entries"].count(), "call"));
  }
  if (unknown > 0) {
    terminal.complain(fmt::format("warning: left out {} whose caller or reads are not recorded; "
                                  "leave out --who and --file to see them",
                                  counted(unknown, "call")));
  }
  if (exit_for(verified) != Exit::clean) {
    terminal.complain(
        "warning: the log is not whole, so calls may be missing; see assay log verify");
  }
  return exit_for(verified);
}

} // namespace

void add_log_commands(std::vector<Command>& commands) {
  commands.push_back(
      {.name = "log show",
       .summary = "List the calls in the audit log: who made each, and what it read",
       .examples = "  assay log show --since 7d --file payroll.csv\n  assay log show --who finance",
       .operands = {{{.name = "log", .description = "The log; by default the policy's"}}},
       .flags = {{{.name = "since", .description = "An age such as 7d, or a date or time in UTC"}},
                 {{.name = "who", .description = "A token's name, an address, a client or a user"}},
                 {{.name = "file",
                   .description = "What was read: a file, folder, pattern, connection or table"}}},
       .run = show,
       .audience = Audience::client,
       .needs_worker = false});
  commands.push_back(
      {.name = "log verify",
       .summary = "Check that no entry of the audit log was edited or removed",
       .examples = "  assay log verify\n  assay log verify /var/log/assay/audit.jsonl",
       .operands = {{{.name = "file", .description = "The log; by default the policy's"}}},
       .run = verify,
       .audience = Audience::client});
}

} // namespace assay
