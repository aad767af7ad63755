#include "cli/client_config.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"
#include "cli/container.hpp"
#include "cli/parser.hpp"
#include "cli/policy_flags.hpp"
#include "mcp/http/guard.hpp"
#include "mcp/roster.hpp"
#include "os/file.hpp"
#include "os/system.hpp"
#include "policy/keys.hpp"
#include "policy/packs.hpp"

#include <algorithm>

namespace assay {
namespace {

std::string shell_word(const std::string& word) {
  const bool is_plain = std::all_of(word.begin(), word.end(), [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("/._-:,").find(letter) != std::string::npos;
  });
  return is_plain && !word.empty() ? word : "'" + join(split(word, '\''), R"('\'')") + "'";
}

std::string absolute(const std::string& path) {
  return os::absolute_path(os::current_directory(), path);
}

bool takes_paths(const PolicyFlag& flag) {
  const std::vector<PolicyKey>& keys = described_keys();
  return !flag.grants.empty() || std::any_of(keys.begin(), keys.end(), [&](const PolicyKey& key) {
    return key.field.name == flag.key && key.is_path;
  });
}

// How a client starts this server: the program, the words after it, and variables.
class Launch {
public:
  explicit Launch(const Json& values) {
    const auto policy =
        values.has("policy") ? values["policy"].text() : os::environment("ASSAY_POLICY");
    if (policy) {
      add_flag("policy", is_pack_name(*policy) ? *policy : absolute(*policy));
    }
    for (const PolicyFlag& flag : policy_flags(
             {.name = "serve", .summary = "", .examples = "", .audience = Audience::client})) {
      if (!contains({"host", "port", "token_file", "python"}, flag.name)) {
        add(flag, values[flag.name]);
      }
    }
    if (values["no_mask"].is_true()) {
      arguments.emplace_back("--no-mask");
    }
    if (os::environment("XDG_STATE_HOME")) {
      variables.set("XDG_STATE_HOME", parent_path(os::state_directory()));
    }
  }

  // Only a file: a name would fetch whatever a registry has under it.
  void go_through_npx(const std::string& package) {
    const std::string path = absolute(package);
    if (!path.ends_with(".tgz") || !os::status_of(path)) {
      fail("--npx {}: there is no such npm package; name the file assay-VERSION.tgz that "
           "`./dev package` makes",
           package);
    }
    arguments.insert(arguments.begin(), {"--yes", "--package", path, "--", "assay"});
    program = "npx";
  }

  void go_through_docker(const std::string& image, const Policy& policy) {
    if (image.empty() || image.starts_with('-')) {
      fail("--docker needs the name of an image, as given to `docker build --tag`");
    }
    std::vector<std::string> words{"run", "--rm", "--interactive", "--pull", "never"};
    std::ranges::copy(container_options(policy), std::back_inserter(words));
    for (const auto& [name, value] : variables.members()) {
      if (name != "XDG_STATE_HOME") {
        words.insert(words.end(), {"--env", name + '=' + value.text()});
      }
    }
    words.push_back(image);
    arguments.insert(arguments.begin(), words.begin(), words.end());
    program = "docker";
    variables = {};
  }

  // For a client that runs on Windows.
  void go_through_wsl(const std::string& distribution) {
    arguments.insert(arguments.begin(), {"--distribution", distribution, "--exec", program});
    program = "wsl.exe";
    // Only the variables that WSLENV lists reach Linux.
    std::vector<std::string> names;
    for (const auto& [name, value] : variables.members()) {
      names.push_back(name);
    }
    if (!names.empty()) {
      variables.set("WSLENV", join(names, ":"));
    }
  }

  std::string program = os::executable_path();
  std::vector<std::string> arguments{"serve"};
  Json variables;

private:
  void add_flag(const std::string& name, const std::string& value) {
    arguments.insert(arguments.end(), {flag_spelling(name), value});
  }

  // A client does not pass on this shell's variables, so each becomes its flag if it has one.
  void add(const PolicyFlag& flag, const Json& given) {
    for (const std::string& text :
         given.is_null() ? variable_values(flag) : flag_values(flag, given)) {
      const std::string value = takes_paths(flag) ? absolute(text) : text;
      if (flag.name.empty()) {
        Json& variable = variables.slot(flag.variable);
        variable = variable.is_null() ? value : variable.text() + flag.separator + value;
      } else {
        add_flag(flag.name, value);
      }
    }
  }
};

std::string json_config(const std::string& client, Json entry, Json config = {}) {
  if (client != "vscode") {
    entry.erase("type");
  }
  config.slot(client == "vscode" ? "servers" : "mcpServers").set("assay", std::move(entry));
  return config.dump_pretty();
}

std::string stdio_config(const std::string& client, Launch launch) {
  // The line for Claude Code is run in this same shell.
  if (const auto distribution = os::environment("WSL_DISTRO_NAME");
      distribution && client != "claude-code") {
    launch.go_through_wsl(*distribution);
  }
  Json entry =
      Json::object({{"type", "stdio"}, {"command", launch.program}, {"args", launch.arguments}});
  if (!launch.variables.is_null()) {
    entry.set("env", launch.variables);
  }
  if (const std::string text = entry.dump_bytes();
      !is_utf8(text) || text.find("${") != std::string::npos) {
    fail("a client would misread a path that is not UTF-8 or has `${{` in it; name it in a policy "
         "file, or through a link");
  }
  if (client != "claude-code") {
    return json_config(client, std::move(entry));
  }
  std::string line = "claude mcp add assay";
  for (const auto& [name, value] : launch.variables.members()) {
    line += " --env " + shell_word(name + '=' + value.text());
  }
  line += " -- " + shell_word(launch.program);
  for (const std::string& argument : launch.arguments) {
    line += ' ' + shell_word(argument);
  }
  return line;
}

std::string http_config(const std::string& client, const mcp::Guard& guard) {
  if (client == "claude-desktop") {
    fail("the configuration file of Claude Desktop takes only servers on stdio; use --transport "
         "stdio");
  }
  if (client == "claude-code") {
    return fmt::format("claude mcp add --transport http assay {}{}", shell_word(guard.url()),
                       guard.needs_token() ? R"( --header "Authorization: Bearer ${ASSAY_TOKEN:?}")"
                                           : "");
  }
  Json entry = Json::object({{"type", "http"}, {"url", guard.url()}});
  Json config;
  if (guard.needs_token() && client == "vscode") {
    entry.slot("headers").set("Authorization", "Bearer ${input:assay-token}");
    config.slot("inputs").push(Json::object({{"type", "promptString"},
                                             {"id", "assay-token"},
                                             {"description", "Assay's bearer token"},
                                             {"password", true}}));
  } else if (guard.needs_token()) {
    entry.slot("headers").set("Authorization", "Bearer ${env:ASSAY_TOKEN}");
  }
  return json_config(client, std::move(entry), std::move(config));
}

} // namespace

std::vector<std::string> client_names() {
  return {"claude-code", "claude-desktop", "vscode", "cursor"};
}

void require_sound_launcher(const Invocation& invocation) {
  const bool npx = invocation.values.has("npx");
  const bool docker = invocation.values.has("docker");
  if (npx && docker) {
    fail("give --npx or --docker, not both");
  }
  if ((npx || docker) && (!invocation.values.has("print_config") ||
                          invocation.host.policy()["server.transport"] != "stdio")) {
    fail("--{} says how a client starts the server, so it needs --print-config and stdio",
         npx ? "npx" : "docker");
  }
}

std::string client_config(const Invocation& invocation) {
  const std::string& client = invocation["print_config"].text();
  const Policy& policy = invocation.host.policy();
  if (policy["server.transport"] != "stdio") {
    return http_config(client, mcp::Guard(policy, mcp::has_tokens(policy)));
  }
  Launch launch(invocation.values);
  if (invocation.values.has("npx")) {
    launch.go_through_npx(invocation["npx"].text());
  } else if (invocation.values.has("docker")) {
    launch.go_through_docker(invocation["docker"].text(), policy);
  }
  return stdio_config(client, std::move(launch));
}

} // namespace assay
