#include "base/text.hpp"
#include "check/contracts.hpp"
#include "cli/client_config.hpp"
#include "cli/command.hpp"
#include "mcp/http/listener.hpp"
#include "mcp/stdio.hpp"
#include "tools/dispatch.hpp"
#include "tools/table.hpp"

#include <array>

namespace assay {
namespace {

Exit serve(Invocation& invocation) {
  if (invocation.values.has("print_config")) {
    invocation.terminal.line("{}", client_config(invocation));
    return Exit::clean;
  }
  require_usable_contracts(invocation.host, invocation.control);
  mcp::Server server(invocation.host);
  if (invocation.host.policy()["server.transport"] == "stdio") {
    mcp::serve_stdio(server);
  } else {
    mcp::serve_http(server);
  }
  return Exit::clean;
}

const Tool& tool_named(const std::string& name) {
  std::vector<std::string> names;
  for (const Tool& tool : all_tools()) {
    names.push_back(tool.name);
  }
  if (!contains(names, name)) {
    fail("unknown tool `{}`; the tools are {}{}", name, join(names, ", "),
         did_you_mean(name, names));
  }
  return *find_tool(name);
}

Json arguments_from(std::string text) {
  if (text == "-") {
    text.clear();
    std::array<char, 65536> block;
    while (const size_t size = os::read_some(os::standard_input, block.data(), block.size())) {
      text.append(block.data(), size);
    }
  }
  Json arguments = Json::parse(text);
  if (!arguments.is_object()) {
    fail(R"(the arguments must be a JSON object, such as {{"path": "orders.csv"}})");
  }
  return arguments;
}

Exit call(Invocation& invocation) {
  const std::string& name = invocation["tool"].text();
  const Tool* tool = nullptr;
  Json arguments;
  try {
    tool = &tool_named(name);
    arguments = arguments_from(invocation["json"].text());
  } catch (const Error&) {
    log_turned_away(invocation.host, name, {},
                    tool == nullptr ? "unknown tool" : "the arguments are no JSON object");
    throw;
  }
  const Reply reply = answer(invocation.host, *tool, arguments, invocation.control);
  if (reply.is_error) {
    invocation.terminal.complain(reply.text);
    return Exit::failure;
  }
  if (invocation.terminal.is_interactive()) {
    invocation.terminal.write_json(Json::parse(reply.text));
  } else {
    invocation.terminal.line("{}", reply.text);
  }
  return Exit::clean;
}

} // namespace

void add_server_commands(std::vector<Command>& commands) {
  commands.push_back(
      {.name = "serve",
       .summary = "Run the MCP server",
       .examples = "  assay serve --root ~/data\n"
                   "  assay serve --policy team.toml --transport http\n"
                   "  assay serve --root ~/data --print-config claude-code",
       .flags = {{{.name = "print_config",
                   .description = "Do not serve; print the entry to paste into a client",
                   .choices = client_names()}}},
       .run = serve,
       .audience = Audience::client,
       .needs_worker = false});
  commands.push_back(
      {.name = "call",
       .summary = "Run one tool, and print the JSON that an MCP client gets",
       .examples = R"(  assay call inspect_file '{"path": "orders.csv"}' --root .)",
       .operands = {{{.name = "tool", .description = "Its name", .required = true}},
                    {{.name = "json",
                      .description = "Its arguments, or - to read them from standard input",
                      .fallback = "{}"}}},
       .run = call,
       .audience = Audience::client});
}

} // namespace assay
