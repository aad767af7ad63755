#pragma once

#include "mcp/http/guard.hpp"
#include "mcp/http/refused_tokens.hpp"
#include "mcp/http/sessions.hpp"
#include "mcp/server.hpp"

namespace assay::mcp {

// Routes the requests of each connection. Any thread may use it.
class Endpoint {
public:
  Endpoint(Server& server, const Guard& guard, int64_t idle_ms);

  // Both return when the connection is over.
  void converse(const os::Socket& socket);
  void turn_away(const os::Socket& socket) const;

private:
  void route(Wire& wire);
  // The caller, and the most megabytes that it may send. Throws Refusal.
  std::pair<Peer, uint64_t> admit(const Wire& wire);
  void post(Wire& wire, Peer peer, uint64_t max_megabytes);
  // Makes `peer` that of the session, and returns the session's revision.
  std::string join_session(Peer& peer, const std::string& id, const Json& request_id);
  uint64_t largest_request_mb() const;

  Server& server_;
  const Guard& guard_;
  int64_t idle_ms_;
  Sessions sessions_;
  RefusedTokens refused_tokens_;
  std::atomic<uint64_t> posts_ = 0;
  std::atomic<uint64_t> held_bytes_ = 0;
};

} // namespace assay::mcp
