#pragma once

#include "mcp/methods.hpp"
#include "mcp/server_log.hpp"
#include "mcp/threads.hpp"

#include <list>

namespace assay::mcp {

// What all clients of one process share: the host, the log and the calls in progress. Any thread
// may use it. A `client` is a name for whoever may cancel a call.
class Server {
public:
  explicit Server(Host& host);

  Host& host() { return host_; }
  ServerLog& log() { return log_; }
  void announce(std::string_view where);

  // A result or an error.
  Json response_to(const Request& request, Control& control);
  // Answers on another thread, unless the client cancels first. Throws RpcError when busy.
  void start(const std::string& client, Request request, const Send& notify, Send answer);
  // Logs a message that is answered with an error before it is handled, if it is a tool's call.
  void log_rejected(std::string_view method, const Json& params, std::string_view reason);
  // A null `id` stands for all of the client's calls.
  void cancel(const std::string& client, const Json& id);
  // Takes no more calls, gives the running ones this long, and stops the rest. When it returns,
  // each has been answered.
  void stop(int grace_ms);

private:
  struct Running;

  Host& host_;
  ServerLog log_;

  std::mutex mutex_; // guards `running_` and `stopping_`
  std::list<std::shared_ptr<Running>> running_;
  bool stopping_ = false;
  Threads threads_; // last, so that it ends first
};

} // namespace assay::mcp
