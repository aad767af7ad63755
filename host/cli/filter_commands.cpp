#include "base/text.hpp"
#include "cli/command.hpp"
#include "filters/running.hpp"
#include "policy/reading.hpp"

namespace assay {
namespace {

void write_notes(Terminal& terminal, const std::string& shown, const Json& facts) {
  for (const Json& warning : facts["warnings"].items()) {
    terminal.complain(fmt::format("{}{}: warning[{}]: {}", shown,
                                  warning.has("line") ? ":" + warning["line"].text() : "",
                                  warning["code"].text(), warning["message"].text()));
  }
  if (facts.has("mask_mode")) {
    terminal.complain(
        fmt::format("{}: masked: {}", shown, join(facts["masked_fields"].strings(), ", ")));
  }
}

// The text goes to a pipe as it is, and to a terminal with nothing that could steer that.
void write_text(Terminal& terminal, const std::string& text) {
  if (!terminal.is_interactive()) {
    terminal.write(text);
    return;
  }
  std::string shown;
  size_t begin = 0;
  for (size_t end = 0; (end = text.find_first_of("\n\t", begin)) != std::string::npos;) {
    shown += printable(std::string_view(text).substr(begin, end - begin)) + text[end];
    begin = end + 1;
  }
  terminal.write(shown + printable(std::string_view(text).substr(begin)) +
                 (begin < text.size() ? "\n" : ""));
}

Exit filter(Invocation& invocation) {
  const std::string& file = invocation["file"].text();
  const filters::Request request{
      os::read_small_file(invocation["script"].text(), filters::longest_script),
      invocation.resolve(file, Access::filters), invocation["file_type"].text(), invocation.values};
  const bool as_json = invocation.format == "json";
  Terminal& terminal = invocation.terminal;
  const std::string& output = invocation["output"].text();
  Json result;
  if (invocation.values.has("output")) {
    if (output == "-") {
      fail("--output names a file; leave it out to write to standard output");
    }
    const std::string destination = invocation.resolve(output, Access::output);
    result =
        Json::object({{"source_file_path", request.path}, {"destination_file_path", destination}});
    result.update(filters::convert(invocation.host, invocation.control, request, destination,
                                   invocation["overwrite"].is_true()));
    if (!as_json) {
      terminal.line("{}: wrote {}", printable(output),
                    counted(result["bytes_written"].count(), "byte"));
    }
  } else {
    filters::Outcome outcome = filters::run_script(invocation.host, invocation.control, request);
    result = Json::object({{"file_path", request.path}});
    result.update(outcome.facts);
    if (as_json) {
      result.set("result_text", std::move(outcome.text));
    } else {
      write_text(terminal, outcome.text);
    }
  }
  if (as_json) {
    terminal.write_json(result);
  } else {
    write_notes(terminal, file, result);
  }
  return Exit::clean;
}

} // namespace

void add_filter_commands(std::vector<Command>& commands) {
  commands.push_back(
      {.name = "filter",
       .summary = "Run a Python function on a file's parsed contents, in a sandbox",
       .examples = "  assay filter total.py events.json\n"
                   "  assay filter to_csv.py config.yaml -o services.csv",
       .operands =
           {{{.name = "script",
              .description = "A file with one `def filter_item(data):` that returns text",
              .required = true}},
            {{.name = "file", .description = "The data, or - for standard input", .required = true},
             {Access::filters}}},
       .flags = with_flags(
           {{{.name = "output", .description = "Write the text to this file"},
             {Access::output},
             'o'},
            {{.name = "overwrite",
              .type = Field::Type::boolean,
              .description = "Replace that file if it exists"}},
            {{.name = "file_type",
              .description =
                  "json, jsonl, yaml, toml, csv, xml or txt, if the name does not say"}}},
           reading_options()),
       .run = filter});
}

} // namespace assay
