#include "cli/command_line.hpp"

#include "base/text.hpp"
#include "cli/parser.hpp"
#include "cli/start.hpp"
#include "log/audit_log.hpp"
#include "os/interruption.hpp"
#include "tools/logged_arguments.hpp"
#include "version.hpp"

namespace assay {
namespace {

// `group` is the first word of the commands to list, or empty for all.
void list_commands(Terminal& terminal, std::string_view group) {
  terminal.line("Assay audits, queries, validates and repairs local data files.\n\n"
                "Usage: assay COMMAND [OPTIONS]\n");
  Grid grid;
  for (const Command& command : all_commands()) {
    if (command.name.starts_with(group)) {
      grid.add({{"  " + command.name, Style::bold}, {command.summary}});
    }
  }
  grid.write(terminal);
  terminal.line(
      "\n`assay COMMAND --help` has options and examples. Exit codes: 0 clean; 1 findings "
      "or differences;\n2 bad usage, a refusal or a failure; 3 nothing wrong found, but "
      "not everything was checked.");
}

// An organisation that places the audit log wants the owner's commands in it too.
Exit run_logged(const Command& command, Invocation& invocation) {
  Host& host = invocation.host;
  if (host.serves_client() || host.policy()["audit.path"].text().empty()) {
    return command.run(invocation);
  }
  std::vector<Argument> parameters;
  for (const auto& list : {command.operands, all_flags(command)}) {
    for (const Parameter& parameter : list) {
      parameters.push_back({parameter.field, parameter.grants.empty()
                                                 ? std::nullopt
                                                 : std::optional(parameter.grants.front())});
    }
  }
  const LoggedArguments logged(host.mask(), parameters, invocation.values);
  AuditLog& log = host.state<AuditLog>();
  AuditLog::Started started = log.start("assay " + command.name, logged.values, {});
  Exit status{};
  try {
    status = command.run(invocation);
  } catch (const Error& error) {
    const Error fault = logged.loggable(error);
    log.finish(std::move(started), {}, &fault, invocation.control.reads().take());
    throw;
  }
  log.finish(std::move(started), {}, nullptr, invocation.control.reads().take());
  return status;
}

Exit run(const Command& command, std::vector<std::string> words, Terminal& terminal) {
  Json values = parse_command(command, std::move(words));
  if (values.has("help")) {
    // The server's standard output is for the protocol alone.
    os::write_all(command.name == "serve" ? os::standard_error : os::standard_output,
                  values["help"].text());
    return Exit::clean;
  }
  const std::unique_ptr<Host> host = start_host(command, values);
  Control control([&](uint64_t done, uint64_t total) { terminal.show_progress(done, total); });
  // A statement would run on at its server. `serve` has its own way to stop.
  std::optional<os::DeferredInterruption> interruption;
  if (command.name != "serve" && !host->policy()["connections"].items().empty()) {
    interruption.emplace(control);
  }
  Invocation invocation{
      *host, control, terminal, values, values["format"].text(), standard_input_name(values)};
  return run_logged(command, invocation);
}

Exit dispatch(const std::vector<std::string>& words, Terminal& terminal) {
  const std::string first = words.empty() ? "" : words.front();
  if (first == "--version") {
    terminal.line("assay {}", assay_version);
    return Exit::clean;
  }
  std::vector<std::string> groups;
  for (const Command& command : all_commands()) {
    const std::vector<std::string> name = split(command.name, ' ');
    if (words.size() >= name.size() && std::equal(name.begin(), name.end(), words.begin())) {
      return run(command, {words.begin() + std::ssize(name), words.end()}, terminal);
    }
    groups.push_back(name.front());
  }
  const bool asks_for_help = contains(words, "--help") || contains(words, "-h") || first == "help";
  if (!words.empty() && !asks_for_help && !contains(groups, first)) {
    fail("unknown command `{}`; assay --help lists them{}", first, did_you_mean(first, groups));
  }
  list_commands(terminal, contains(groups, first) ? first : "");
  return asks_for_help ? Exit::clean : Exit::failure;
}

} // namespace

int run_command_line(const std::vector<std::string>& words) {
  Terminal terminal;
  // If the reader leaves early, the verdict is not known to be clean.
  Exit status = Exit::incomplete;
  try {
    try {
      status = dispatch(words, terminal);
      terminal.flush();
    } catch (const std::exception& error) {
      status = Exit::failure;
      terminal.complain(error.what());
    }
  } catch (const OutputClosed&) {
    // Nobody is left to tell.
  } catch (const Error&) {
    status = Exit::failure;
  }
  return static_cast<int>(status);
}

} // namespace assay
