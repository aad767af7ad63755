#include "base/text.hpp"
#include "cli/start.hpp"
#include "os/sandbox.hpp"

namespace assay {
namespace {

std::vector<std::string> offers_of(const Plugin& plugin) {
  std::vector<std::string> offers;
  for (const auto& [name, format] : plugin.manifest["formats"].members()) {
    if (format.has("offers")) {
      offers.push_back(fmt::format("{}: {}", name, join(format["offers"].strings(), ", ")));
    }
  }
  for (const char* kind : {"repair", "filter", "server"}) {
    for (const auto& offered : plugin.manifest[fmt::format("{}s", kind)].members()) {
      offers.push_back(fmt::format("{} {}", kind, offered.key));
    }
  }
  return offers;
}

Exit list_plugins(Invocation& invocation) {
  Json plugins = Json::array();
  Grid grid;
  for (const Plugin& plugin : invocation.host.catalog().plugins()) {
    plugins.push(plugin.manifest).set("path", plugin.path);
    grid.add({{plugin.name, Style::bold}, {plugin.manifest["description"].text()}});
    for (const std::string& offer : offers_of(plugin)) {
      grid.add({{}, {"  " + offer, Style::faint}});
    }
  }
  if (invocation.format == "json") {
    invocation.terminal.write_json(Json::object({{"plugins", std::move(plugins)}}));
  } else {
    grid.write(invocation.terminal);
  }
  return Exit::clean;
}

std::string sandbox_description() {
  return os::landlock_version() > 0 ? "Landlock and seccomp"
                                    : "seccomp and path checks only: this kernel has no Landlock, "
                                      "so a faulty plugin could "
                                      "read outside the roots";
}

void add_setting(Grid& grid, const std::string& key, const Json& value, const std::string& origin) {
  grid.add({{fmt::format("{} = {}", key, value.dump())}, {"# " + origin, Style::faint}});
}

Exit show_policy(Invocation& invocation) {
  Json result = Json::object({{"sandbox", sandbox_description()}});
  Grid grid;
  for (const Policy::Entry& entry : invocation.host.policy().entries()) {
    Json& setting =
        result.slot("settings")
            .set(entry.key, Json::object({{"value", entry.value}, {"origin", entry.origin}}));
    std::string lock;
    if (!entry.locked_by.empty()) {
      setting.set("locked_by", entry.locked_by);
      lock = ", locked by " + entry.locked_by;
    }
    const Json::Array& items = entry.value.items();
    if (items.empty() || !items.front().is_object()) {
      add_setting(grid, entry.key, entry.value, entry.origin + lock);
      continue;
    }
    for (size_t index = 0; index < items.size(); ++index) {
      for (const auto& [name, value] : items[index].members()) {
        if (!contains({"origin", "real_path", "is_file", "pack", "under_mask_lock"}, name)) {
          add_setting(grid, fmt::format("{}[{}].{}", entry.key, index, name), value,
                      items[index]["origin"].text() + lock);
        }
      }
    }
  }
  if (invocation.format == "json") {
    invocation.terminal.write_json(result);
  } else {
    grid.write(invocation.terminal);
    invocation.terminal.line("\nSandbox: {}", sandbox_description());
  }
  return Exit::clean;
}

Exit check_policy(Invocation& invocation) {
  const auto hosts = start_server_hosts(invocation.values, invocation.control);
  const std::vector<std::string>& files = hosts.front()->policy().loaded_files();
  if (invocation.format == "json") {
    invocation.terminal.write_json(Json::object({{"valid", true}, {"files", files}}));
  } else {
    invocation.terminal.line("The policy is sound: {}",
                             files.empty() ? "only the defaults" : printable(join(files, ", ")));
  }
  return Exit::clean;
}

} // namespace

void add_admin_commands(std::vector<Command>& commands) {
  commands.push_back({.name = "plugins list",
                      .summary = "List the plugins and what each offers",
                      .examples = "  assay plugins list --plugin-dir ./my-plugins",
                      .run = list_plugins});
  commands.push_back({.name = "policy show",
                      .summary = "Show each setting in force and where it came from",
                      .examples = "  assay policy show --policy team.toml --root ~/data",
                      .run = show_policy,
                      .audience = Audience::client});
  commands.push_back(
      {.name = "policy check",
       .summary = "Check a policy for mistakes",
       .examples = "  assay policy check team.toml",
       .operands = {{{.name = "policy_file", .description = "The same as --policy"}}},
       .run = check_policy,
       .audience = Audience::client});
}

} // namespace assay
