#include "mcp/server.hpp"

#include "base/clock.hpp"
#include "base/text.hpp"
#include "log/audit_log.hpp"
#include "os/stop_signal.hpp"
#include "tools/dispatch.hpp"
#include "version.hpp"
#include "workers/host.hpp"

namespace assay::mcp {
namespace {

constexpr size_t max_threads = 32;
constexpr const char* token_revoked = "the token is no longer valid; ask the owner for a new one";
constexpr const char* policy_changed = "the call was stopped, as the policy changed; send it again";

} // namespace

// It holds its host, which a reload may replace meanwhile.
struct Server::Running {
  Running(const Roster& roster, Peer from, Request asked, const Send& notify)
      : peer(std::move(from)), request(std::move(asked)),
        control(notify ? progress_listener(request, notify) : Control::Listener()) {
    const Roster::Seat* seat = roster.seat_of(peer.key);
    if (seat == nullptr) {
      throw RpcError(RpcError::bad_request, token_revoked);
    }
    host = seat->host;
  }

  Peer peer;
  Request request;
  Control control;
  std::shared_ptr<Host> host;
  std::atomic<bool> is_wanted = true;
};

Server::Server(const Hosts& hosts, std::function<Hosts()> load)
    : load_(std::move(load)), log_(hosts.front()->policy()["server.log_level"].text()),
      roster_(std::make_shared<const Roster>(hosts)),
      threads_(max_threads, hosts.front()->policy()["server.max_calls"].count()) {
  os::catch_hangups();
  reloader_ = std::jthread([this](const std::stop_token& stop) {
    for (os::await_hangup(); !stop.stop_requested(); os::await_hangup()) {
      reload();
    }
  });
}

Server::~Server() {
  reloader_.request_stop();
  os::feign_hangup();
}

std::shared_ptr<const Roster> Server::roster() const {
  const std::lock_guard lock(mutex_);
  return roster_;
}

void Server::announce(std::string_view where) {
  log_.write(Level::info, "version {} is serving {} {}", assay_version,
             counted(roster()->own_host().gate().roots().size(), "root"), where);
}

void Server::reload() {
  const std::shared_ptr<const Roster> before = roster();
  std::optional<Error> fault;
  try {
    adopt(std::make_shared<const Roster>(load_(), before.get()));
  } catch (const std::exception& error) {
    fault = Error(Error::Kind::failed, error.what());
  }
  before->own_host().state<AuditLog>().note("(reload)", Json::object(), {},
                                            fault ? &*fault : nullptr);
  if (fault) {
    log_.write(Level::error, "the policy was not reloaded, and the old one holds: {}",
               fault->what());
  } else {
    log_.write(Level::info, "the policy was reloaded");
  }
}

void Server::adopt(std::shared_ptr<const Roster> next) {
  const std::lock_guard lock(mutex_);
  roster_.swap(next);
  for (const auto& running : running_) {
    const Roster::Seat* seat = roster_->seat_of(running->peer.key);
    if (seat == nullptr || seat->host != running->host) {
      running->control.cancel(seat == nullptr ? token_revoked : policy_changed);
    }
  }
}

Json Server::answer_now(const Peer& peer, const Request& request) {
  Running call(*roster(), peer, request, {});
  return response_to(call);
}

Json Server::response_to(Running& call) {
  const Request& request = call.request;
  const int64_t began = monotonic_ms();
  Json response;
  try {
    response = respond(*call.host, request, call.control, call.peer.caller);
  } catch (const RpcError& error) {
    log_rejected(call.peer, request.method, request.params, error.what());
    response = error.response(request.id);
  } catch (const std::exception& error) {
    log_.write(Level::error, "{} failed: {}", request.method, error.what());
    response = RpcError(RpcError::internal, error.what()).response(request.id);
  }
  const std::string& name = request.params["name"].text();
  const bool failed = response.has("error") || response["result"].has("isError");
  log_.write(Level::debug, "{}{}{} {} in {} ms", request.method, name.empty() ? "" : " ", name,
             failed ? "failed" : "answered", monotonic_ms() - began);
  return response;
}

void Server::start(const Peer& peer, Request request, const Send& notify, Send answer) {
  std::unique_lock lock(mutex_);
  if (stopping_) {
    throw RpcError::busy("the server is stopping");
  }
  const auto call = running_.insert(
      running_.end(), std::make_shared<Running>(*roster_, peer, std::move(request), notify));
  auto task = [this, call, answer = std::move(answer)] {
    const std::shared_ptr<Running> running = *call;
    const Json response = response_to(*running);
    if (running->is_wanted) {
      answer(response);
    }
    const std::lock_guard ending(mutex_);
    running_.erase(call);
  };
  // One client's calls never make another's first call wait.
  if (!threads_.post(std::move(task), peer.key + (*call)->request.params["name"].text())) {
    running_.erase(call);
    lock.unlock();
    log_.write(Level::warn, "turned a call away: server.max_calls is reached");
    throw RpcError::busy("too many calls are waiting (server.max_calls)");
  }
}

void Server::log_rejected(const Peer& peer, std::string_view method, const Json& params,
                          std::string_view reason) const {
  if (method == "tools/call") {
    const std::shared_ptr<const Roster> now = roster();
    const Roster::Seat* seat = now->seat_of(peer.key);
    log_turned_away(seat != nullptr ? *seat->host : now->own_host(), params["name"].text(),
                    params["arguments"], reason, peer.caller);
  }
}

void Server::cancel(const Peer& peer, const Json& id) {
  const std::lock_guard lock(mutex_);
  for (const auto& running : running_) {
    if (running->peer.key == peer.key && running->peer.channel == peer.channel &&
        (id.is_null() || running->request.id == id)) {
      running->is_wanted = false;
      running->control.cancel();
    }
  }
}

void Server::stop(int grace_ms) {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  lock.unlock();
  uint64_t cut_short = 0;
  for (int wait_ms = grace_ms; !threads_.wait_until_idle(wait_ms); wait_ms = 1000) {
    const std::lock_guard cancelling(mutex_);
    for (const auto& running : running_) {
      cut_short += running->control.is_cancelled() ? 0 : 1;
      running->control.cancel();
    }
  }
  if (cut_short > 0) {
    log_.write(Level::warn, "cancelled {} in order to stop", counted(cut_short, "running call"));
  }
  log_.write(Level::info, "stopped");
}

} // namespace assay::mcp
