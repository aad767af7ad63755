#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/start.hpp"
#include "conformance/check.hpp"

namespace assay {
namespace {

void write_checks(Terminal& terminal, const Json& result) {
  bool lacks_samples = false;
  for (const Json& check : result["checks"].items()) {
    const bool passed = check["faults"].items().empty();
    const std::string extent =
        check.has("samples") ? fmt::format(" ({}, {})", counted(check["trials"].count(), "trial"),
                                           counted(check["samples"].count(), "sample"))
                             : "";
    terminal.line("{}  {}{}",
                  passed ? terminal.paint("ok  ", Style::green)
                         : terminal.paint("FAIL", Style::red),
                  printable(check["subject"].text()), terminal.paint(extent, Style::faint));
    for (const Json& fault : check["faults"].items()) {
      terminal.line("        {}{}{}", printable(fault["input"].text()),
                    fault.has("input") ? ": " : "", printable(fault["message"].text()));
    }
    lacks_samples = lacks_samples || check["samples"] == 0;
  }
  terminal.line("\n{} {} the ABI's rules{}\nSHA-256: {}", printable(result["plugin"].text()),
                result["passed"].is_true() ? "keeps" : "breaks",
                lacks_samples ? ". Name good sample files after the library to test more of it."
                              : ".",
                result["sha256"].text());
}

Exit check_plugin(Invocation& invocation) {
  std::vector<std::string> samples;
  for (const std::string& typed : invocation["samples"].strings()) {
    if (typed == "-") {
      fail("a sample cannot be standard input; save it to a file");
    }
    samples.push_back(invocation.resolve(typed, Access::files));
  }
  const Json result =
      conformance::check_plugin(invocation.host, typed_path(invocation["library"].text()), samples);
  if (invocation.format == "json") {
    invocation.terminal.write_json(result);
  } else {
    write_checks(invocation.terminal, result);
  }
  return result["passed"].is_true() ? Exit::clean : Exit::findings;
}

} // namespace

void add_plugin_commands(std::vector<Command>& commands) {
  commands.push_back(
      {.name = "plugins check",
       .summary = "Test a plugin against the ABI's rules",
       .examples = "  assay plugins check build/png.so logo.png",
       .operands = {{{.name = "library", .description = "The plugin's .so", .required = true}},
                    {{.name = "samples",
                      .type = Field::Type::strings,
                      .description = "Good files, to be tried whole, cut short and damaged"},
                     {Access::files}}},
       .run = check_plugin});
}

} // namespace assay
