#pragma once

#include "mcp/connection.hpp"
#include "mcp/http/headers.hpp"
#include "mcp/http/sessions.hpp"

namespace assay::mcp {

// One POST, from its message to the end of its response. The response is plain JSON unless there
// is something to say before the answer.
class Exchange {
public:
  // `peer` and `revision` are as for Connection.
  Exchange(Server& server, Sessions& sessions, Wire& wire, Accepted accepted, Peer peer,
           std::string revision);

  // Returns once no call of this message is running. Throws RpcError for an unfit batch.
  void run(Json message);

private:
  struct Outbox;

  void relay_until_settled();
  void hold_subscription();
  void relay(const Json& message);
  void start_events(const Headers& headers = {});
  unsigned status_of(const Json& response) const;

  Server& server_;
  Sessions& sessions_;
  Wire& wire_;
  Accepted accepted_;
  bool is_modern_;
  // Calls write here and not to the socket, so that a slow client holds up no one else.
  std::shared_ptr<Outbox> outbox_;
  Connection connection_;
  bool opens_session_ = false;
  bool is_streaming_ = false;
  bool has_responded_ = false;
};

} // namespace assay::mcp
