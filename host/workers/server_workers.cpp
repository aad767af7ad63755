#include "workers/server_workers.hpp"

#include "workers/host.hpp"

#include <map>

namespace assay {
namespace {

struct ServerPools {
  explicit ServerPools(Host& /*host*/) {}

  std::mutex mutex;
  std::map<std::string, WorkerPool> by_connection;
};

} // namespace

ServerConnection connection_named(const Host& host, const std::string& name) {
  std::optional<ServerConnection> found = find_connection(host.policy(), host.catalog(), name);
  if (!found) {
    refuse(
        "Refused: the policy has no connection `{}`; the owner can add one under [[connections]]",
        name);
  }
  return std::move(*found);
}

JobRunner& server_workers(Host& host, const std::string& connection) {
  ServerPools& pools = host.state<ServerPools>();
  const std::lock_guard lock(pools.mutex);
  if (!pools.by_connection.contains(connection)) {
    pools.by_connection.try_emplace(connection, host.policy(), host.catalog(),
                                    with_credentials(connection_named(host, connection)));
  }
  return pools.by_connection.at(connection);
}

} // namespace assay
