#include "cli/command.hpp"

#include "cli/start.hpp"

namespace assay {

// Each family of commands has a file in this folder.
void add_audit_commands(std::vector<Command>& commands);
void add_split_commands(std::vector<Command>& commands);
void add_compare_commands(std::vector<Command>& commands);
void add_baseline_commands(std::vector<Command>& commands);
void add_query_commands(std::vector<Command>& commands);
void add_profile_commands(std::vector<Command>& commands);
void add_privacy_commands(std::vector<Command>& commands);
void add_repair_commands(std::vector<Command>& commands);
void add_filter_commands(std::vector<Command>& commands);
void add_server_commands(std::vector<Command>& commands);
void add_admin_commands(std::vector<Command>& commands);
void add_plugin_commands(std::vector<Command>& commands);
void add_log_commands(std::vector<Command>& commands);

const std::vector<Command>& all_commands() {
  static const std::vector<Command> table = [] {
    std::vector<Command> commands;
    add_audit_commands(commands);
    add_split_commands(commands);
    add_compare_commands(commands);
    add_baseline_commands(commands);
    add_query_commands(commands);
    add_profile_commands(commands);
    add_privacy_commands(commands);
    add_repair_commands(commands);
    add_filter_commands(commands);
    add_server_commands(commands);
    add_plugin_commands(commands);
    add_admin_commands(commands);
    add_log_commands(commands);
    return commands;
  }();
  return table;
}

std::string Invocation::resolve(const std::string& typed, Access access) const {
  return typed == "-" ? standard_input_name : host.gate().resolve(typed_path(typed), access);
}

std::vector<Parameter> with_flags(std::vector<Parameter> flags, const std::vector<Field>& fields) {
  for (const Field& field : fields) {
    flags.push_back({field});
  }
  return flags;
}

} // namespace assay
