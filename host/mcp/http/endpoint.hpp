#pragma once

#include "mcp/http/guard.hpp"
#include "mcp/http/sessions.hpp"
#include "mcp/server.hpp"

namespace assay::mcp {

// Routes the requests of each connection. Any thread may use it.
class Endpoint {
public:
  Endpoint(Server& server, const Guard& guard);

  // Both return when the connection is over.
  void converse(const os::Socket& socket);
  void turn_away(const os::Socket& socket) const;

private:
  void route(Wire& wire);
  void post(Wire& wire);
  void end_session(Wire& wire, const std::string& id);
  std::string revision_of_session(const std::string& id, const Json& request_id);

  Server& server_;
  const Guard& guard_;
  int64_t idle_ms_;
  uint64_t max_megabytes_;
  Sessions sessions_;
  std::atomic<uint64_t> posts_ = 0;
  std::atomic<uint64_t> held_bytes_ = 0;
};

} // namespace assay::mcp
