#include "mcp/connection.hpp"

namespace assay::mcp {

struct Connection::Running {
  Running(Request asked, const Send& send)
      : request(std::move(asked)), control(progress_listener(request, send)) {}

  Request request;
  Control control;
};

// The responses to one line. They go out when the last of its requests lets go of this.
class Connection::Replies {
public:
  Replies(const Send& send, bool is_batch) : send_(send), is_batch_(is_batch) {}
  Replies(const Replies&) = delete;
  Replies& operator=(const Replies&) = delete;
  ~Replies() {
    if (!responses_.is_null()) {
      send_(is_batch_ ? responses_ : responses_.items().front());
    }
  }

  void add(Json response) {
    const std::lock_guard lock(mutex_);
    responses_.push(std::move(response));
  }

private:
  const Send& send_;
  bool is_batch_;
  std::mutex mutex_;
  Json responses_;
};

void Connection::receive(std::string_view text) {
  try {
    Json message = parse_message(text);
    const bool is_batch = message.is_array();
    if (is_batch && (revision_ != batch_revision || message.items().empty())) {
      throw RpcError(RpcError::bad_request,
                     "a batch must not be empty, and only revision 2025-03-26 has batches");
    }
    const auto replies = std::make_shared<Replies>(send_, is_batch);
    if (!is_batch) {
      accept(std::move(message), replies);
      return;
    }
    for (Json& item : message.items()) {
      accept(std::move(item), replies);
    }
  } catch (const RpcError& error) {
    send_(error.response({}));
  }
}

void Connection::accept(Json message, const std::shared_ptr<Replies>& replies) {
  if (is_response(message)) {
    return;
  }
  const Json id = readable_id(message);
  try {
    Request request(std::move(message));
    if (request.is_notification()) {
      if (request.method == "notifications/cancelled") {
        cancel(request.params["requestId"]);
      }
      return;
    }
    if (is_slow(request)) {
      start(std::move(request), replies);
      return;
    }
    Control control;
    Json response = respond(host_, request, control);
    if (is_subscription(request)) {
      send_(subscription_acknowledgement(request));
      subscriptions_.push_back(std::move(response));
      return;
    }
    if (request.method == "initialize") {
      revision_ = response["result"]["protocolVersion"].text();
    }
    replies->add(std::move(response));
  } catch (const RpcError& error) {
    replies->add(error.response(id));
  }
}

void Connection::start(Request request, const std::shared_ptr<Replies>& replies) {
  const std::lock_guard lock(mutex_);
  const auto call =
      running_.insert(running_.end(), std::make_shared<Running>(std::move(request), send_));
  const bool posted = threads_.post([this, call, replies] {
    Running& running = **call;
    Json response = response_to(running.request, running.control);
    if (!running.control.is_cancelled()) {
      replies->add(std::move(response));
    }
    const std::lock_guard ending(mutex_);
    running_.erase(call);
  });
  if (!posted) {
    running_.erase(call);
    throw RpcError(RpcError::internal,
                   "busy: too many calls are waiting; send this one again later");
  }
}

Json Connection::response_to(const Request& request, Control& control) {
  try {
    return respond(host_, request, control);
  } catch (const RpcError& error) {
    return error.response(request.id);
  } catch (const std::exception& error) {
    return RpcError(RpcError::internal, error.what()).response(request.id);
  }
}

void Connection::cancel(const Json& id) {
  subscriptions_.remove_if([&](const Json& response) { return response["id"] == id; });
  const std::lock_guard lock(mutex_);
  for (const auto& running : running_) {
    if (running->request.id == id) {
      running->control.cancel();
    }
  }
}

void Connection::close(int grace_ms) {
  if (!threads_.wait_until_idle(grace_ms)) {
    const std::lock_guard lock(mutex_);
    for (const auto& running : running_) {
      running->control.cancel();
    }
  }
  for (const Json& response : subscriptions_) {
    send_(response);
  }
}

} // namespace assay::mcp
