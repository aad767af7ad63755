// The policy's [[connections]]: the only way in which a database server is named.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

class Catalog;
class Policy;

struct ServerConnection {
  std::string name;
  // The parts of its URL, with the plugin's defaults.
  std::string scheme{};
  std::string user{};
  std::string host{};
  uint16_t port = 0;
  std::string database{};
  std::string schema{};

  std::vector<std::string> tables{}; // patterns
  bool has_tls = true;
  std::string ca_file{};
  std::string password_env{};
  std::string password{}; // only on its way to the connection's own worker

  bool grants(std::string_view table) const;
};

// Those that may be used. Throws Error for an entry that is unsound.
std::vector<ServerConnection> connections_of(const Policy& policy, const Catalog& catalog);
// Letter case is ignored.
std::optional<ServerConnection> find_connection(const Policy& policy, const Catalog& catalog,
                                                std::string_view name);
// With its password, and the file of the authorities to trust. Throws Error.
ServerConnection with_credentials(ServerConnection connection);

} // namespace assay
