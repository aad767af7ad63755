#pragma once

#include "mcp/server.hpp"

namespace assay::mcp {

// A stream of messages from one client, whose answers go back in any order. For one thread.
class Connection {
public:
  // `revision` is the legacy one in force until the client sends `initialize`.
  Connection(Server& server, Peer peer, std::string revision, Send send)
      : server_(server), peer_(std::move(peer)), revision_(std::move(revision)),
        send_(std::move(send)) {}

  const Peer& peer() const { return peer_; }

  // Takes a message or a batch, and returns without waiting for tools. Some thread calls `settled`
  // once all of it is answered or cancelled. Throws RpcError for a batch that is not allowed.
  void receive(Json message, std::function<void()> settled = {});

  bool has_subscriptions() const { return !subscriptions_.empty(); }
  void end_subscriptions();

private:
  class Replies;

  void accept(Json message, const std::shared_ptr<Replies>& replies);
  void answer_now(const Request& request, Replies& replies);
  void cancel(const Json& id);

  Server& server_;
  Peer peer_;
  std::string revision_;
  Send send_;
  std::list<Json> subscriptions_; // their last responses
};

} // namespace assay::mcp
