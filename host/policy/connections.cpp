#include "policy/connections.hpp"

#include "base/error.hpp"
#include "base/glob.hpp"
#include "base/text.hpp"
#include "loader/catalog.hpp"
#include "os/certificates.hpp"
#include "os/file.hpp"
#include "os/system.hpp"
#include "policy/policy.hpp"

#include <re2/re2.h>

#include <algorithm>

namespace assay {
namespace {

// Takes text in which each % has two hex digits after it.
std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (size_t at = 0; at < text.size(); at += text[at] == '%' ? 3 : 1) {
    decoded += text[at] == '%'
                   ? static_cast<char>(std::stoi(std::string(text.substr(at + 1, 2)), nullptr, 16))
                   : text[at];
  }
  return decoded;
}

const Offering& plugin_for(const Catalog& catalog, const std::string& scheme,
                           const std::string& origin) {
  const Offering* found = find_named(catalog.servers(), scheme);
  if (found == nullptr) {
    std::vector<std::string> known;
    std::ranges::transform(catalog.servers(), std::back_inserter(known), &Offering::name);
    fail("{}: no plugin reaches {}:// servers; start the `url` with one of: {}", origin, scheme,
         join(known, ", "));
  }
  return *found;
}

// No message quotes the URL, as someone may have put a password in it.
void read_url(const std::string& url, const Catalog& catalog, const std::string& origin,
              ServerConnection& connection) {
  static const RE2 with_password("[^/]*//[^/@]*:.*@.*");
  static const RE2 form(fmt::format(
      R"(([a-z][a-z0-9+.-]*)://({0})@(?:([\w.-]+)|\[([0-9A-Fa-f:.]+)\])(?::(\d{{1,5}}))?/({0})(?:/({0})?)?)",
      R"((?:[^\x00-\x20/?#@:%]|%[1-9A-Fa-f][0-9A-Fa-f])+)"));
  if (RE2::FullMatch(url, with_password)) {
    fail("{}: the `url` holds a password; put that in an environment variable, and name the "
         "variable in `password_env`",
         origin);
  }
  std::string bracketed;
  std::string port;
  if (!RE2::FullMatch(url, form, &connection.scheme, &connection.user, &connection.host, &bracketed,
                      &port, &connection.database, &connection.schema) ||
      (!port.empty() && (std::stoi(port) == 0 || std::stoi(port) > UINT16_MAX))) {
    fail("{}: write the `url` as SCHEME://USER@HOST:PORT/DATABASE/SCHEMA, with no options; TLS is "
         "set with the keys `tls` and `ca_file`",
         origin);
  }
  const Json& defaults = plugin_for(catalog, connection.scheme, origin).details;
  connection.host += bracketed;
  connection.port = port.empty() ? defaults["port"].count() : std::stoi(port);
  connection.user = percent_decoded(connection.user);
  connection.database = percent_decoded(connection.database);
  connection.schema =
      connection.schema.empty() ? defaults["schema"].text() : percent_decoded(connection.schema);
  if (connection.schema.empty()) {
    fail("{}: the `url` names no schema; end it with /{}/SCHEMA", origin, connection.database);
  }
}

ServerConnection read_connection(const Json& entry, const Catalog& catalog) {
  static const RE2 plain_name(R"([A-Za-z_][\w-]*)");
  const std::string& origin = entry["origin"].text();
  ServerConnection connection{.name = entry["name"].text(),
                              .tables = entry["tables"].strings(),
                              .has_tls = entry["tls"].is_true(),
                              .ca_file = entry["ca_file"].text(),
                              .password_env = entry["password_env"].text()};
  if (!RE2::FullMatch(connection.name, plain_name)) {
    fail("{}: a connection's `name` must not look like a path; use letters, digits, _ and -",
         origin);
  }
  if (!connection.has_tls && !connection.ca_file.empty()) {
    fail("{}: `ca_file` does nothing with `tls = false`; remove one of them", origin);
  }
  read_url(entry["url"].text(), catalog, origin, connection);
  return connection;
}

} // namespace

bool ServerConnection::grants(std::string_view table) const {
  return std::ranges::any_of(
      tables, [&](const std::string& pattern) { return Glob(pattern).matches(table); });
}

std::vector<ServerConnection> connections_of(const Policy& policy, const Catalog& catalog) {
  std::vector<ServerConnection> connections;
  std::vector<std::string> names;
  for (const Json& entry : policy["connections"].items()) {
    connections.push_back(read_connection(entry, catalog));
    if (contains(names, ascii_lower(connections.back().name))) {
      fail("{}: another connection is named `{}` too; rename one", entry["origin"].text(),
           connections.back().name);
    }
    names.push_back(ascii_lower(connections.back().name));
    // Such a rule would silently mask and check nothing.
    for (const Json& rule : policy["files"].items()) {
      if (ascii_lower(rule["match"].text()).starts_with(names.back() + ':')) {
        fail("{}: `match` takes the connection's name alone; name the table in `table`, or in a "
             "mask as TABLE.COLUMN",
             rule["origin"].text());
      }
    }
  }
  if (contains(policy["deny"].strings(), "tables")) {
    connections.clear();
  }
  return connections;
}

std::optional<ServerConnection> find_connection(const Policy& policy, const Catalog& catalog,
                                                std::string_view name) {
  for (ServerConnection& connection : connections_of(policy, catalog)) {
    if (ascii_lower(connection.name) == ascii_lower(name)) {
      return std::move(connection);
    }
  }
  return std::nullopt;
}

ServerConnection with_credentials(ServerConnection connection) {
  if (!connection.password_env.empty()) {
    const std::optional<std::string> password = os::environment(connection.password_env);
    if (!password) {
      // Not by name: the password itself may have been written there.
      fail("{}: the variable that `password_env` names is not set; have the owner set it where "
           "Assay is started",
           connection.name);
    }
    connection.password = *password;
  }
  if (connection.has_tls) {
    connection.ca_file =
        connection.ca_file.empty() ? os::trusted_certificates() : os::real_path(connection.ca_file);
  }
  return connection;
}

} // namespace assay
