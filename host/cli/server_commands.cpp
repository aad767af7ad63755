#include "base/sha256.hpp"
#include "base/text.hpp"
#include "cli/client_config.hpp"
#include "cli/start.hpp"
#include "mcp/http/listener.hpp"
#include "mcp/stdio.hpp"
#include "os/writing.hpp"
#include "policy/clients.hpp"
#include "tools/dispatch.hpp"
#include "tools/table.hpp"

#include <array>

namespace assay {
namespace {

Exit serve(Invocation& invocation) {
  require_sound_launcher(invocation);
  const bool is_stdio = invocation.host.policy()["server.transport"] == "stdio";
  if (invocation.values.has("client") && !is_stdio) {
    fail("--client is for stdio, as over HTTP each token names its client; leave it out");
  }
  if (invocation.values.has("print_config")) {
    invocation.terminal.line("{}", client_config(invocation));
    return Exit::clean;
  }
  const auto load = [&] {
    Control control;
    return start_server_hosts(invocation.values, control);
  };
  mcp::Server server(load(), load);
  if (is_stdio) {
    mcp::serve_stdio(server);
  } else {
    mcp::serve_http(server);
  }
  return Exit::clean;
}

// The entry goes to standard output and the token does not, so that `>> team.toml` is safe.
Exit make_token(Invocation& invocation) {
  const std::string& name = invocation["name"].text();
  require_client_name(name);
  const std::string token = "assay_" + to_hex(os::random_bytes(32));
  if (invocation.format == "json") {
    invocation.terminal.write_json(
        Json::object({{"name", name}, {"token", token}, {"token_sha256", sha256_hex(token)}}));
    return Exit::clean;
  }
  os::write_all(os::standard_error,
                fmt::format("The token for {}, which is not shown again: {}\n", name, token));
  invocation.terminal.line("\n[[server.clients]]\nname = \"{}\"\ntoken_sha256 = \"{}\"", name,
                           sha256_hex(token));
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
                   .choices = client_names()}},
                 {{.name = "npx",
                   .description = "In that entry, start this npm package, a .tgz file, with npx"}},
                 {{.name = "docker",
                   .description = "In that entry, start this image with Docker"}}},
       .run = serve,
       .audience = Audience::client,
       .needs_worker = false});
  commands.push_back(
      {.name = "token",
       .summary = "Make a token for an HTTP client, and print its entry for the policy",
       .examples = "  assay token finance >> team.toml",
       .operands = {{{.name = "name", .description = "The client's name", .required = true}}},
       .run = make_token,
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
