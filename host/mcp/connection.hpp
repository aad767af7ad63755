#pragma once

#include "mcp/call_threads.hpp"
#include "mcp/methods.hpp"

#include <list>

namespace assay::mcp {

// One client that sends a stream of messages and takes its answers in any order.
class Connection {
public:
  Connection(Host& host, Send send) : host_(host), send_(std::move(send)) {}

  // Takes one message, or a batch, and returns without waiting for tools. For one thread.
  void receive(std::string_view text);
  // Gives running calls this long, cancels the rest and ends subscriptions.
  void close(int grace_ms);

private:
  struct Running;
  class Replies;

  void accept(Json message, const std::shared_ptr<Replies>& replies);
  void start(Request request, const std::shared_ptr<Replies>& replies);
  void cancel(const Json& id);
  Json response_to(const Request& request, Control& control);

  Host& host_;
  Send send_;
  std::string revision_;
  std::list<Json> subscriptions_; // their last responses

  std::mutex mutex_; // guards `running_`
  std::list<std::shared_ptr<Running>> running_;
  CallThreads threads_; // last, so that it ends first
};

} // namespace assay::mcp
