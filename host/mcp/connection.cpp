#include "mcp/connection.hpp"

#include "base/text.hpp"

namespace assay::mcp {
namespace {

// The answers to a batch are all held until the last is ready.
constexpr size_t largest_batch = 1000;
constexpr size_t longest_client_name = 100;

} // namespace

// The responses to one message or batch. They go out when the last of its requests lets go of this.
class Connection::Replies {
public:
  Replies(Send send, bool is_batch, std::function<void()> settled)
      : send_(std::move(send)), is_batch_(is_batch), settled_(std::move(settled)) {}
  Replies(const Replies&) = delete;
  Replies& operator=(const Replies&) = delete;
  ~Replies() {
    if (!responses_.is_null()) {
      send_(is_batch_ ? responses_ : responses_.items().front());
    }
    if (settled_) {
      settled_();
    }
  }

  bool is_batch() const { return is_batch_; }
  void add(Json response) {
    const std::lock_guard lock(mutex_);
    responses_.push(std::move(response));
  }

private:
  Send send_;
  bool is_batch_;
  std::function<void()> settled_;
  std::mutex mutex_;
  Json responses_;
};

void Connection::receive(Json message, std::function<void()> settled) {
  const bool is_batch = message.is_array();
  if (is_batch && revision_ != batch_revision) {
    throw RpcError(RpcError::bad_request,
                   fmt::format("only revision {} has batches", batch_revision));
  }
  if (is_batch && (message.items().empty() || message.items().size() > largest_batch)) {
    throw RpcError(RpcError::bad_request,
                   fmt::format("a batch must have 1 to {} messages", largest_batch));
  }
  const auto replies = std::make_shared<Replies>(send_, is_batch, std::move(settled));
  if (!is_batch) {
    accept(std::move(message), replies);
    return;
  }
  for (Json& item : message.items()) {
    accept(std::move(item), replies);
  }
}

void Connection::accept(Json message, const std::shared_ptr<Replies>& replies) {
  if (is_response(message)) {
    return;
  }
  const Json id = readable_id(message);
  // The arguments may be large, so they are not kept for the log.
  const std::string method = message["method"].text();
  const Json name = Json::object({{"name", message["params"]["name"].text()}});
  try {
    Request request(std::move(message));
    const Json& info =
        method == "initialize" ? request.params["clientInfo"] : request.meta("clientInfo");
    if (info.has("name")) {
      peer_.caller.client = cut_to_bytes(info["name"].text(), longest_client_name);
    }
    if (request.is_notification()) {
      if (request.method == "notifications/cancelled") {
        cancel(request.params["requestId"]);
      }
      server_.log_rejected(peer_, method, name, "a call with no `id` is not run");
    } else if (replies->is_batch() && (request.is_modern || request.method == "initialize")) {
      throw RpcError(RpcError::bad_request, "this request cannot be part of a batch");
    } else if (is_slow(request)) {
      server_.start(peer_, std::move(request), send_,
                    [replies](const Json& response) { replies->add(response); });
    } else {
      answer_now(request, *replies);
    }
  } catch (const RpcError& error) {
    server_.log_rejected(peer_, method, name, error.what());
    replies->add(error.response(id));
  }
}

void Connection::answer_now(const Request& request, Replies& replies) {
  Json response = server_.answer_now(peer_, request);
  if (response.has("result") && is_subscription(request)) {
    send_(subscription_acknowledgement(request));
    subscriptions_.push_back(std::move(response));
    return;
  }
  if (response.has("result") && request.method == "initialize") {
    revision_ = response["result"]["protocolVersion"].text();
  }
  replies.add(std::move(response));
}

void Connection::cancel(const Json& id) {
  if (!id.is_null()) {
    subscriptions_.remove_if([&](const Json& response) { return response["id"] == id; });
    server_.cancel(peer_, id);
  }
}

void Connection::end_subscriptions() {
  for (const Json& response : subscriptions_) {
    send_(response);
  }
  subscriptions_.clear();
}

} // namespace assay::mcp
