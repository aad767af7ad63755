#include "policy/keys.hpp"

#include "policy/access.hpp"
#include "policy/reading.hpp"

namespace assay {
namespace {

using Type = Field::Type;

PolicyKey bounded(std::string name, int64_t minimum, std::optional<int64_t> maximum = {}) {
  return {{.name = std::move(name), .type = Type::integer, .minimum = minimum, .maximum = maximum}};
}

PolicyKey path(std::string name, Type type = Type::string, bool required = false) {
  return {{.name = std::move(name), .type = type, .required = required}, true};
}

std::vector<PolicyKey> describe() {
  std::vector<PolicyKey> keys{
      {{.name = "roots", .type = Type::array}},
      path("roots[].path", Type::string, true),
      {{.name = "roots[].access",
        .type = Type::strings,
        .fallback = Json::array({"files", "tables", "filters"}),
        .choices = access_names()}},
      {{.name = "roots[].exclude", .type = Type::strings}},
      {{.name = "files", .type = Type::array}},
      {{.name = "files[].match", .required = true}},
      path("files[].schema"),
      {{.name = "files[].table"}},
      {{.name = "files[].resources", .type = Type::object}},
      {{.name = "files[].sql"}},
      {{.name = "files[].dialect", .choices = {"duckdb", "sqlite"}}},
      {{.name = "files[].message"}},
      {{.name = "files[].max_failing", .type = Type::any}},
      bounded("files[].min_rows", 0),
      bounded("files[].max_rows", 0),
      {{.name = "files[].freshness.column"}},
      {{.name = "files[].freshness.max_age"}},
      {{.name = "files[].parts", .type = Type::boolean}},
      {{.name = "files[].formats", .type = Type::boolean}},
      {{.name = "files[].required", .type = Type::boolean}},
      {{.name = "files[].severity", .type = Type::object}},
      {{.name = "files[].mask.hide", .type = Type::strings}},
      {{.name = "files[].mask.show", .type = Type::strings}},
      {{.name = "files[].mask.known", .type = Type::strings}},
      {{.name = "connections", .type = Type::array}},
      {{.name = "connections[].name", .required = true}},
      {{.name = "connections[].url", .required = true}},
      {{.name = "connections[].password_env"}},
      {{.name = "connections[].tables", .type = Type::strings, .required = true}},
      {{.name = "connections[].tls", .type = Type::boolean, .fallback = true}},
      path("connections[].ca_file"),
      {{.name = "schemas", .type = Type::array}},
      {{.name = "schemas[].prefix", .required = true}},
      path("schemas[].folder", Type::string, true),
      path("schema_catalog"),
      {{.name = "deny", .type = Type::strings, .choices = access_names()}},
      path("plugin_dirs", Type::strings),
      {{.name = "plugin_pins", .type = Type::array}},
      {{.name = "plugin_pins[].name", .required = true}},
      {{.name = "plugin_pins[].sha256", .required = true}},
      {{.name = "mask.mode", .choices = {"refuse", "token"}}},
      path("mask.key_file"),
      {{.name = "mask.words", .type = Type::array}},
      {{.name = "mask.words[].list", .required = true}},
      {{.name = "mask.words[].add", .type = Type::strings, .required = true}},
      {{.name = "mask.patterns", .type = Type::array}},
      {{.name = "mask.patterns[].kind", .required = true}},
      {{.name = "mask.patterns[].pattern", .required = true}},
      {{.name = "sql.dialect", .choices = {"auto", "duckdb", "sqlite"}}},
      path("audit.path"),
      bounded("audit.rotate_bytes", 1000),
      bounded("limits.timeout_ms", 1000, 300000),
      bounded("limits.result_bytes", 4000, 7 << 20),
      bounded("limits.request_mb", 1, 2048),
      bounded("limits.max_rows", 1),
      {{.name = "limits.query_timeout_s", .type = Type::number, .minimum = 0, .maximum = 300}},
      bounded("limits.max_files", 1),
      bounded("limits.max_findings", 1),
      bounded("limits.worker_memory_mb", 64, 1 << 30),
      bounded("limits.table_memory_mb", 1, 1 << 30),
      bounded("limits.max_table_ratio", 1, 1000000),
      bounded("limits.server_rows", 1, 4'000'000'000),
      bounded("limits.server_timeout_s", 1, 1'000'000),
      bounded("limits.stall_ms", 100),
      bounded("filters.ttl_seconds", 1, 1 << 30),
      {{.name = "filters.cleanup_interval_seconds", .type = Type::number, .minimum = 0}},
      bounded("filters.timeout_ms", 1, 1 << 30),
      bounded("filters.memory_mb", 16, 1 << 30),
      bounded("filters.output_mb", 1, 4000),
      {{.name = "server.log_level", .choices = {"debug", "info", "warn", "error"}}},
      {{.name = "server.transport", .choices = {"stdio", "http", "streamable-http"}}},
      bounded("server.max_calls", 1),
      bounded("server.port", 1, 65535),
      path("server.token_file"),
      {{.name = "server.tools", .choices = {"all", "core"}}},
      {{.name = "server.clients", .type = Type::array}},
      {{.name = "server.clients[].name", .required = true}},
      {{.name = "server.clients[].token_sha256", .required = true}},
      {{.name = "server.clients[].policy"}},
      bounded("server.max_connections", 1, 4096),
      bounded("server.idle_ms", 100, 3'600'000),
  };
  for (Field option : reading_options()) {
    option.name = option.name == "as" ? "files[].format" : "files[].read." + option.name;
    keys.push_back({option});
  }
  return keys;
}

} // namespace

const std::vector<PolicyKey>& described_keys() {
  static const std::vector<PolicyKey> keys = describe();
  return keys;
}

bool is_within(std::string_view key, std::string_view table) {
  return key.starts_with(table) && (key.size() == table.size() || key[table.size()] == '.');
}

PolicyKey key_like(std::string name, const Json& fallback) {
  if (fallback.is_integer()) {
    return bounded(std::move(name), 0);
  }
  Field field{.name = std::move(name)};
  if (fallback.is_number()) {
    field.type = Type::number;
    field.minimum = 0;
  } else if (fallback.is_bool()) {
    field.type = Type::boolean;
  } else if (fallback.is_array()) {
    field.type = Type::strings;
  }
  return {field};
}

} // namespace assay
