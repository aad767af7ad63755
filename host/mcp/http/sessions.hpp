#pragma once

#include "mcp/server.hpp"

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace assay::mcp {

// Legacy sessions. They tell apart the cancellations of clients, which all count ids from 0.
// Clients seldom end one, so a token's longest unused makes way for its new one. A session exists
// only for the token that opened it. Any thread may use it.
class Sessions {
public:
  struct Session {
    std::string revision;
    std::string client; // as it named itself
    uint64_t last_use = 0;
  };

  // Returns its id.
  std::string open(const Peer& peer, std::string revision);
  // For both, the id is the peer's channel.
  std::optional<Session> find(const Peer& peer);
  void close(const Peer& peer);

private:
  std::mutex mutex_;                                           // guards what follows
  std::map<std::string, std::map<std::string, Session>> open_; // by the peer's key, and by id
  uint64_t uses_ = 0;
};

} // namespace assay::mcp
