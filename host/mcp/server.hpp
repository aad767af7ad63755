#pragma once

#include "mcp/methods.hpp"
#include "mcp/roster.hpp"
#include "mcp/server_log.hpp"
#include "mcp/threads.hpp"

#include <list>

namespace assay::mcp {

// Where a message comes from.
struct Peer {
  std::string key;     // to its seat in the roster
  std::string channel; // a call can be cancelled only through its own
  Caller caller{};
};

// What all clients of one process share: the roster, the log and the calls in progress. Any thread
// may use it. On SIGHUP it takes a new roster.
class Server {
public:
  // `load` reads the policy afresh, and throws Error if it is bad.
  Server(const Hosts& hosts, std::function<Hosts()> load);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  std::shared_ptr<const Roster> roster() const;
  ServerLog& log() { return log_; }
  void announce(std::string_view where);

  // The result or error for a request that is not slow.
  Json answer_now(const Peer& peer, const Request& request);
  // Answers on another thread, unless the client cancels first. Throws RpcError when busy.
  void start(const Peer& peer, Request request, const Send& notify, Send answer);
  // Logs a message that is answered with an error before it is handled, if it is a tool's call.
  void log_rejected(const Peer& peer, std::string_view method, const Json& params,
                    std::string_view reason) const;
  // A null `id` stands for all calls of the peer's channel.
  void cancel(const Peer& peer, const Json& id);
  // Takes no more calls, gives the running ones this long, and stops the rest. When it returns,
  // each has been answered.
  void stop(int grace_ms);

private:
  struct Running;

  Json response_to(Running& call);
  void reload();
  void adopt(std::shared_ptr<const Roster> next);

  std::function<Hosts()> load_;
  ServerLog log_;

  mutable std::mutex mutex_; // guards `roster_`, `running_` and `stopping_`
  std::shared_ptr<const Roster> roster_;
  std::list<std::shared_ptr<Running>> running_;
  bool stopping_ = false;
  Threads threads_; // after all that its tasks use, so that it ends first
  std::jthread reloader_;
};

} // namespace assay::mcp
