// The flags and variables that are short forms of policy keys.
#pragma once

#include "cli/command.hpp"

namespace assay {

class PolicyLayers;

struct PolicyFlag {
  std::string name; // empty if there is only a variable
  std::string variable;
  std::string description;
  std::string key{};
  // Makes each value a root with these kinds of access.
  std::vector<Access> grants{};
  // Makes it a list: the flag may repeat, and the variable is cut at this.
  char separator = 0;
  char letter = 0;
  // Other programs use this variable too, so a value that is none of the key's choices is theirs.
  bool shares_variable = false;
  // Its variable is read only for a server on HTTP.
  bool is_for_http = false;
  bool for_every_command = false;
  // A command that takes it besides those for clients.
  std::string also_for{};
};

// Those that this command takes.
std::vector<PolicyFlag> policy_flags(const Command& command);
Parameter as_parameter(const PolicyFlag& flag);

// The values that the flag was given, and those in its variable.
std::vector<std::string> flag_values(const PolicyFlag& flag, const Json& given);
std::vector<std::string> variable_values(const PolicyFlag& flag);

// Adds the variables and then the flags among `values`. A flag stands in for its variable.
void apply_policy_flags(const Command& command, const Json& values, PolicyLayers& layers);

// A table for the policy's list of roots.
Json root_table(const std::string& path, const std::vector<Access>& grants);

} // namespace assay
