// The answer to each MCP method, whatever the transport.
#pragma once

#include "base/control.hpp"
#include "log/caller.hpp"
#include "mcp/request.hpp"

namespace assay {
class Host;
} // namespace assay

namespace assay::mcp {

// Sends one message to the client. Any thread may call it.
using Send = std::function<void(const Json& message)>;

// The response. For subscriptions/listen it is the one to send at shutdown. Throws RpcError.
Json respond(Host& host, const Request& request, Control& control, const Caller& caller);

// Whether the answer may take long, so that the transport must go on reading meanwhile.
bool is_slow(const Request& request);
// Turns a call's progress into notifications, if the request asked for them.
Control::Listener progress_listener(const Request& request, const Send& send);

bool is_subscription(const Request& request);
Json subscription_acknowledgement(const Request& request);

} // namespace assay::mcp
