#include "cli/start.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"
#include "check/contracts.hpp"
#include "cli/policy_flags.hpp"
#include "cli/reports.hpp"
#include "cli/source_operands.hpp"
#include "os/system.hpp"
#include "os/writing.hpp"
#include "policy/clients.hpp"
#include "policy/connections.hpp"

#include <algorithm>
#include <set>

namespace assay {
namespace {

std::vector<std::string> paths_of(const Parameter& parameter, const Json& values) {
  const Json& value = values[parameter.field.name];
  if (parameter.grants.empty() || value.is_null()) {
    return {};
  }
  return value.is_array() ? value.strings() : std::vector{value.text()};
}

// A source may have `NAME=` before its path.
size_t path_start(const Parameter& parameter, const std::string& typed) {
  return parameter.grants == std::vector{Access::tables} ? name_prefix_size(typed) : 0;
}

// A file stands for its folder, as it may have others beside it: a journal, or a schema's parts.
std::string nearest_folder(std::string path) {
  while (os::status_of(path).value_or(os::FileStatus{}).kind != os::FileKind::directory) {
    path = parent_path(path);
  }
  return path;
}

// Returns how many of the paths are `-`.
size_t grant_paths(const Command& command, const Json& values, PolicyLayers& layers) {
  Json roots = Json::array();
  size_t dashes = 0;
  for (const auto* parameters : {&command.operands, &command.flags}) {
    for (const Parameter& parameter : *parameters) {
      std::set<std::string> folders;
      for (const std::string& operand : paths_of(parameter, values)) {
        const std::string typed = operand.substr(path_start(parameter, operand));
        if (typed == "-") {
          ++dashes;
        } else if (std::string folder = nearest_folder(typed_path(typed));
                   folders.insert(folder).second) {
          roots.push(root_table(folder, parameter.grants));
        }
      }
    }
  }
  // Locked roots confine the command line too.
  if (!roots.items().empty() && layers.locker_of("roots").empty()) {
    layers.add_value("roots", roots, "the command line");
  }
  return dashes;
}

// A pipe that the shell passes by name, as for <(command), has no path that a worker could open.
std::optional<int> inherited_pipe(const std::string& typed) {
  const std::string path = typed == "/dev/stdin" ? "/dev/fd/0" : typed;
  const std::string folder = parent_path(path);
  if ((folder != "/dev/fd" && folder != "/proc/self/fd") ||
      os::status_of(path).value_or(os::FileStatus{}).kind != os::FileKind::link) {
    return std::nullopt;
  }
  return std::stoi(std::string(file_name(path)));
}

// Spells such a pipe as `-`, and returns the descriptor that `-` stands for.
int adopt_pipe(const Command& command, Json& values) {
  int stream = os::standard_input;
  for (const auto* parameters : {&command.operands, &command.flags}) {
    for (const Parameter& parameter : *parameters) {
      std::vector<std::string> paths = paths_of(parameter, values);
      if (paths.empty() || std::ranges::count(parameter.grants, Access::output) > 0) {
        continue;
      }
      for (std::string& typed : paths) {
        const size_t start = path_start(parameter, typed);
        if (const auto pipe = inherited_pipe(typed.substr(start))) {
          stream = *pipe;
          typed.resize(start);
          typed += '-';
        }
      }
      Json& value = values.slot(parameter.field.name);
      value = value.is_array() ? Json(paths) : Json(paths.front());
    }
  }
  return stream;
}

// Plugins need the whole input at once, and it may be larger than memory.
os::Descriptor spool_stream(int stream) {
  os::Descriptor spool = os::scratch_file();
  std::string block(size_t{1} << 20U, '\0');
  uint64_t offset = 0;
  while (const size_t size = os::read_some(stream, block.data(), block.size())) {
    os::write_at(spool, offset, {block.data(), size}, "standard input, in the temporary folder");
    offset += size;
  }
  return spool;
}

Audience audience_of(const Command& command, const Json& values) {
  const std::string& format = values["format"].text();
  const bool is_handed_on = is_report_format(format) || format == "schema";
  return command.audience == Audience::owner && is_handed_on ? Audience::reader : command.audience;
}

PolicyLayers layers_of_client(const PolicyLayers& server, const std::string& name) {
  std::vector<PolicyLayers> all = with_clients(server);
  std::vector<std::string> names;
  for (const Json& client : server.entry("server.clients").value.items()) {
    if (names.emplace_back(client["name"].text()) == name) {
      return std::move(all.at(names.size()));
    }
  }
  fail("--client: the policy has no client `{}` in [[server.clients]]; it has: {}", name,
       names.empty() ? "none" : join(names, ", "));
}

PolicyLayers layers_for(const Command& command, const Json& values) {
  PolicyLayers layers;
  const Json& named = values[values.has("policy_file") ? "policy_file" : "policy"];
  if (const auto name = named.is_null() ? os::environment("ASSAY_POLICY") : named.text()) {
    layers.add_file(*name);
  }
  apply_policy_flags(command, values, layers);
  return values.has("client") ? layers_of_client(layers, values["client"].text()) : layers;
}

// `stream` is what `-` stands for, if any path is that.
std::unique_ptr<Host> host_of(PolicyLayers layers, Audience audience, std::optional<int> stream,
                              WorkerProcess first_worker) {
  std::vector<std::string> folders = layers.entry("plugin_dirs").value.strings();
  folders.insert(folders.begin(), Catalog::bundled_folder());
  Catalog catalog = Catalog::discover(folders, layers.entry("plugin_pins").value);
  Policy policy = layers.finish(audience, catalog.default_settings());
  policy.set_packing(catalog.packing());
  // This throws for an unsound one, before a password in its URL can be shown.
  connections_of(policy, catalog);
  return std::make_unique<Host>(std::move(policy), std::move(catalog),
                                stream ? spool_stream(*stream) : os::Descriptor(),
                                std::move(first_worker));
}

} // namespace

std::string typed_path(const std::string& typed) {
  if (typed.empty()) {
    fail("a path is empty; name a file or a folder");
  }
  if (auto real = os::real_path_if_exists(typed)) {
    return std::move(*real);
  }
  return os::settled_path(os::absolute_path(os::current_directory(), typed));
}

std::string standard_input_name(const Json& values) {
  const std::string& extension = values["standard_input_as"].text();
  return fmt::format("stdin{}{}", extension.empty() || extension.starts_with('.') ? "" : ".",
                     extension);
}

std::unique_ptr<Host> start_host(const Command& command, Json& values) {
  const int stream = adopt_pipe(command, values);
  // It loads its libraries while the policy is read.
  WorkerProcess first_worker = command.needs_worker ? start_worker_process() : nullptr;
  PolicyLayers layers = layers_for(command, values);
  const size_t dashes = grant_paths(command, values, layers);
  if (dashes > 1) {
    fail("only one input can be standard input (-) or a pipe; save the others to files");
  }
  if (dashes > 0 && values.has("as")) {
    // It is then about standard input alone.
    values.set("standard_input_as", Json(values["as"]));
    values.erase("as");
  }

  return host_of(std::move(layers), audience_of(command, values),
                 dashes > 0 ? std::optional(stream) : std::nullopt, std::move(first_worker));
}

std::vector<std::shared_ptr<Host>> start_server_hosts(const Json& values, Control& control) {
  const Command& serve = *std::ranges::find(all_commands(), "serve", &Command::name);
  std::vector<std::shared_ptr<Host>> hosts;
  for (PolicyLayers& layers : with_clients(layers_for(serve, values))) {
    hosts.push_back(host_of(std::move(layers), Audience::client, std::nullopt, nullptr));
    require_usable_contracts(*hosts.back(), control);
  }
  return hosts;
}

} // namespace assay
