#include "mcp/server.hpp"

#include "base/clock.hpp"
#include "base/text.hpp"
#include "tools/dispatch.hpp"
#include "version.hpp"
#include "workers/host.hpp"

namespace assay::mcp {
namespace {

constexpr size_t max_threads = 32;

} // namespace

struct Server::Running {
  Running(std::string from, Request asked, const Send& notify)
      : client(std::move(from)), request(std::move(asked)),
        control(progress_listener(request, notify)) {}

  std::string client;
  Request request;
  Control control;
  std::atomic<bool> is_wanted = true;
};

Server::Server(Host& host)
    : host_(host), log_(host.policy()["server.log_level"].text()),
      threads_(max_threads, host.policy()["server.max_calls"].count()) {}

void Server::announce(std::string_view where) {
  log_.write(Level::info, "version {} is serving {} {}", assay_version,
             counted(host_.gate().roots().size(), "root"), where);
}

Json Server::response_to(const Request& request, Control& control) {
  const int64_t began = monotonic_ms();
  Json response;
  try {
    response = respond(host_, request, control);
  } catch (const RpcError& error) {
    log_rejected(request.method, request.params, error.what());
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

void Server::start(const std::string& client, Request request, const Send& notify, Send answer) {
  std::unique_lock lock(mutex_);
  if (stopping_) {
    throw RpcError::busy("the server is stopping");
  }
  const auto call = running_.insert(running_.end(),
                                    std::make_shared<Running>(client, std::move(request), notify));
  auto task = [this, call, answer = std::move(answer)] {
    const std::shared_ptr<Running> running = *call;
    const Json response = response_to(running->request, running->control);
    if (running->is_wanted) {
      answer(response);
    }
    const std::lock_guard ending(mutex_);
    running_.erase(call);
  };
  if (!threads_.post(std::move(task), (*call)->request.params["name"].text())) {
    running_.erase(call);
    lock.unlock();
    log_.write(Level::warn, "turned a call away: server.max_calls is reached");
    throw RpcError::busy("too many calls are waiting (server.max_calls)");
  }
}

void Server::log_rejected(std::string_view method, const Json& params, std::string_view reason) {
  if (method == "tools/call") {
    log_turned_away(host_, params["name"].text(), params["arguments"], reason);
  }
}

void Server::cancel(const std::string& client, const Json& id) {
  const std::lock_guard lock(mutex_);
  for (const auto& running : running_) {
    if (running->client == client && (id.is_null() || running->request.id == id)) {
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
