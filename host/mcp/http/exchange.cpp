#include "mcp/http/exchange.hpp"

#include <algorithm>

namespace assay::mcp {
namespace {

// How often a waiting exchange looks whether its client is still there.
constexpr std::chrono::milliseconds glance{50};
constexpr std::chrono::seconds longest_silence{15};

bool asks_for_answer(const Json& message) {
  return message.is_array()
             ? std::any_of(message.items().begin(), message.items().end(), asks_for_answer)
             : message.has("id") && !is_response(message);
}

} // namespace

struct Exchange::Outbox {
  void add(const Json& message) {
    const std::lock_guard lock(mutex);
    messages.push_back(message);
    changed.notify_one();
  }
  void settle() {
    const std::lock_guard lock(mutex);
    is_settled = true;
    changed.notify_one();
  }

  std::mutex mutex; // guards what follows
  std::condition_variable changed;
  Json::Array messages;
  bool is_settled = false;
};

Exchange::Exchange(Server& server, Sessions& sessions, Wire& wire, Accepted accepted, Peer peer,
                   std::string revision)
    : server_(server), sessions_(sessions), wire_(wire), accepted_(accepted),
      is_modern_(revision == modern_revision), outbox_(std::make_shared<Outbox>()),
      connection_(server, std::move(peer), std::move(revision),
                  [outbox = outbox_](const Json& message) { outbox->add(message); }) {}

void Exchange::run(Json message) {
  const bool is_request = asks_for_answer(message);
  opens_session_ = message["method"] == "initialize";
  connection_.receive(std::move(message), [outbox = outbox_] { outbox->settle(); });
  if (connection_.has_subscriptions() && !accepted_.events) {
    throw Refusal(406, "a subscription needs the header Accept: text/event-stream");
  }
  relay_until_settled();
  if (connection_.has_subscriptions()) {
    hold_subscription();
  } else if (!has_responded_ && is_request && accepted_.events) {
    // A cancelled request gets no response, so its stream ends empty.
    start_events();
  } else if (!has_responded_) {
    wire_.respond(202, {});
  }
}

void Exchange::relay_until_settled() {
  for (bool is_settled = false; !is_settled;) {
    std::unique_lock lock(outbox_->mutex);
    outbox_->changed.wait_for(lock, glance,
                              [&] { return outbox_->is_settled || !outbox_->messages.empty(); });
    const Json::Array messages = std::exchange(outbox_->messages, {});
    is_settled = outbox_->is_settled;
    lock.unlock();
    if (!is_settled && is_modern_ && wire_.socket().has_hung_up()) {
      server_.cancel(connection_.peer(), {});
    }
    for (const Json& message : messages) {
      relay(message);
    }
  }
}

void Exchange::hold_subscription() {
  const auto is_let_in = [&] {
    return server_.roster()->seat_of(connection_.peer().key) != nullptr;
  };
  for (int64_t glances = 1; !wire_.socket().is_stopping() && is_let_in(); ++glances) {
    if (wire_.socket().has_hung_up()) {
      return;
    }
    std::this_thread::sleep_for(glance);
    if (glances % (longest_silence / glance) == 0) {
      wire_.send_event({});
    }
  }
  connection_.end_subscriptions();
  relay_until_settled();
}

void Exchange::relay(const Json& message) {
  const bool is_notification = message.has("method");
  if (is_notification && !accepted_.events) {
    return;
  }
  Headers headers;
  if (opens_session_ && message.has("result")) {
    headers.emplace_back(
        "Mcp-Session-Id",
        sessions_.open(connection_.peer(), message["result"]["protocolVersion"].text()));
  }
  const unsigned status = status_of(message);
  if (is_streaming_ || is_notification || (!accepted_.json && status == 200)) {
    start_events(headers);
    wire_.send_event(message);
  } else {
    wire_.respond(status, message, headers);
  }
  has_responded_ = true;
}

void Exchange::start_events(const Headers& headers) {
  if (!std::exchange(is_streaming_, true)) {
    wire_.start_events(headers);
  }
}

unsigned Exchange::status_of(const Json& response) const {
  const Json& error = response["error"];
  if (error["data"]["busy"].is_true()) {
    return 503;
  }
  if (error["code"].integer() == RpcError::bad_request) {
    return 400;
  }
  return is_modern_ && error["code"].integer() == RpcError::unknown_method ? 404 : 200;
}

} // namespace assay::mcp
