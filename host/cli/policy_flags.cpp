#include "cli/policy_flags.hpp"

#include "base/text.hpp"
#include "cli/parser.hpp"
#include "os/system.hpp"
#include "policy/layers.hpp"

#include <algorithm>

namespace assay {
namespace {

std::vector<PolicyFlag> all_policy_flags() {
  return {
      {.name = "plugin_dir",
       .variable = "",
       .description = "A folder of further plugins",
       .key = "plugin_dirs",
       .separator = ':',
       .for_every_command = true},
      {.name = "",
       .variable = "DATABRIDGE_MASK",
       .description = "",
       .key = "mask.fields",
       .separator = ','},
      {.name = "mask",
       .variable = "",
       .description = "Further fields to mask, as a,b",
       .key = "mask.fields",
       .separator = ',',
       .for_every_command = true},
      {.name = "root",
       .variable = "DATADOCTOR_ROOTS",
       .description = "A folder to audit, query, filter and repair",
       .grants = {Access::files, Access::tables, Access::filters, Access::repair},
       .separator = ':'},
      {.name = "workdir",
       .variable = "",
       .description = "A folder that filters read and write",
       .grants = {Access::filters, Access::output},
       .separator = ':'},
      {.name = "db",
       .variable = "",
       .description = "A database to query, and the default source",
       .grants = {Access::tables}},
      {.name = "",
       .variable = "DATABRIDGE_DATA_DIR",
       .description = "",
       .grants = {Access::tables}},
      {.name = "", .variable = "DATABRIDGE_MAX_ROWS", .description = "", .key = "limits.max_rows"},
      {.name = "",
       .variable = "DATABRIDGE_TIMEOUT_S",
       .description = "",
       .key = "limits.query_timeout_s"},
      {.name = "timeout_ms",
       .variable = "",
       .description = "The time allowed for one call",
       .key = "limits.timeout_ms"},
      {.name = "filter_ttl_seconds",
       .variable = "",
       .description = "How long a registered filter lasts",
       .key = "filters.ttl_seconds"},
      {.name = "cleanup_interval_seconds",
       .variable = "",
       .description = "How often expired filters and unused documents are dropped",
       .key = "filters.cleanup_interval_seconds"},
      {.name = "filter_timeout_ms",
       .variable = "",
       .description = "The processor time allowed for a filter's own code",
       .key = "filters.timeout_ms",
       .also_for = "filter"},
      {.name = "log_level",
       .variable = "LOG_LEVEL",
       .description = "debug, info, warn or error",
       .key = "server.log_level",
       .letter = 'l',
       .shares_variable = true},
      {.name = "transport",
       .variable = "TRANSPORT",
       .description = "stdio (the default), http or streamable-http",
       .key = "server.transport",
       .letter = 't',
       .shares_variable = true},
      {.name = "host",
       .variable = "HOST",
       .description = "The address for HTTP; 127.0.0.1 by default",
       .key = "server.host",
       .letter = 'H',
       .is_for_http = true},
      {.name = "port",
       .variable = "PORT",
       .description = "3000 by default, or 8000 for streamable-http",
       .key = "server.port",
       .letter = 'p',
       .is_for_http = true},
      {.name = "token_file",
       .variable = "",
       .description = "A file with the bearer token for HTTP, in place of ASSAY_TOKEN",
       .key = "server.token_file"},
      {.name = "tools",
       .variable = "",
       .description = "all (the default), or core: a short list that covers every job",
       .key = "server.tools"},
      {.name = "client",
       .variable = "",
       .description = "Take the narrower policy of this one of [[server.clients]]"},
      {.name = "", .variable = "DATABRIDGE_AUDIT_LOG", .description = "", .key = "audit.path"},
      {.name = "python", .variable = "", .description = "Ignored: Assay needs no Python of yours"},
  };
}

std::vector<std::string> pieces(const std::string& text, char separator) {
  std::vector<std::string> found;
  for (const std::string& piece : separator != 0 ? split(text, separator) : std::vector{text}) {
    if (!trim(piece).empty()) {
      found.emplace_back(trim(piece));
    }
  }
  return found;
}

void apply(const PolicyFlag& flag, const std::vector<std::string>& texts, const std::string& origin,
           PolicyLayers& layers) {
  // An empty list of masks is more often an unset shell variable than a wish.
  if (texts.empty()) {
    fail("{} is empty; give it a value, or leave it out", origin);
  }
  for (const std::string& path : flag.grants.empty() ? std::vector<std::string>{} : texts) {
    layers.add_value("roots", Json::array({root_table(path, flag.grants)}), origin);
  }
  if (flag.variable == "DATABRIDGE_MASK") {
    layers.replace_default_names(texts, origin);
  }
  if (!flag.key.empty()) {
    layers.add_value(flag.key, flag.separator != 0 ? Json(texts) : Json(texts.front()), origin);
  }
}

bool heeds_variable(const PolicyFlag& flag, const Json& values, const PolicyLayers& layers) {
  if (flag.variable.empty() || !os::environment(flag.variable) || values.has(flag.name)) {
    return false;
  }
  if (flag.shares_variable) {
    return !variable_values(flag).empty() && layers.locker_of(flag.key).empty();
  }
  // TRANSPORT has been applied by now, as it comes earlier in the table.
  const Json& transport =
      values.has("transport") ? values["transport"] : layers.entry("server.transport").value;
  return !flag.is_for_http || transport != "stdio";
}

} // namespace

// A path may hold a colon, so only names are cut at their separator.
std::vector<std::string> flag_values(const PolicyFlag& flag, const Json& given) {
  std::vector<std::string> texts = given.is_array() ? given.strings() : std::vector{given.text()};
  if (flag.separator == ',') {
    return pieces(join(texts, ","), ',');
  }
  return contains(texts, "") ? std::vector<std::string>{} : texts;
}

std::vector<std::string> variable_values(const PolicyFlag& flag) {
  const std::string text = os::environment(flag.variable).value_or("");
  if (!flag.shares_variable) {
    return pieces(text, flag.separator);
  }
  const std::string choice = ascii_lower(trim(text));
  const bool is_ours = std::ranges::any_of(described_keys(), [&](const PolicyKey& key) {
    return key.field.name == flag.key && contains(key.field.choices, choice);
  });
  return is_ours ? std::vector{choice} : std::vector<std::string>{};
}

std::vector<PolicyFlag> policy_flags(const Command& command) {
  std::vector<PolicyFlag> flags = all_policy_flags();
  std::erase_if(flags, [&](const PolicyFlag& flag) {
    if (flag.key.starts_with("server.") && command.name == "call") {
      return true;
    }
    return !flag.for_every_command && command.audience != Audience::client &&
           command.name != flag.also_for;
  });
  return flags;
}

Parameter as_parameter(const PolicyFlag& flag) {
  return {.field = {.name = flag.name,
                    .type = flag.separator != 0 ? Field::Type::strings : Field::Type::string,
                    .description = flag.description},
          .letter = flag.letter};
}

void apply_policy_flags(const Command& command, const Json& values, PolicyLayers& layers) {
  const std::vector<PolicyFlag> flags = policy_flags(command);
  for (const PolicyFlag& flag : flags) {
    if (command.audience == Audience::client && heeds_variable(flag, values, layers)) {
      apply(flag, variable_values(flag), flag.variable, layers);
    }
  }
  if (values["no_mask"].is_true()) {
    layers.lift_masks("--no-mask");
  }
  for (const PolicyFlag& flag : flags) {
    if (values.has(flag.name)) {
      apply(flag, flag_values(flag, values[flag.name]), flag_spelling(flag.name), layers);
    }
  }
}

Json root_table(const std::string& path, const std::vector<Access>& grants) {
  Json root = Json::object({{"path", path}});
  for (const Access access : grants) {
    root.slot("access").push(access_name(access));
  }
  return root;
}

} // namespace assay
