// HTTP/1.1 on one connection. Only this file's source knows Boost.Beast.
#pragma once

#include "mcp/request.hpp"
#include "os/socket.hpp"

#include <fmt/core.h>

#include <functional>
#include <memory>

namespace assay::mcp {

using Headers = std::vector<std::pair<std::string, std::string>>;

// A request that is answered with an error status.
struct Refusal {
  Refusal(unsigned http_status, const RpcError& error, const Json& id = {})
      : status(http_status), body(error.response(id)) {}
  Refusal(unsigned http_status, const std::string& message, Headers more = {})
      : status(http_status), body(RpcError(RpcError::bad_request, message).response({})),
        headers(std::move(more)) {}

  unsigned status;
  Json body;
  Headers headers;
};

class Wire {
public:
  Wire(const os::Socket& socket, int64_t idle_ms, uint64_t max_megabytes);
  ~Wire();

  // Reads the next request's headers. False if there is none. Throws Refusal.
  bool next_request();
  std::string method() const;
  std::string path() const;
  // Repeats are joined with commas.
  std::optional<std::string> header(std::string_view name) const;
  // `grown` hears the size so far. Throws Refusal.
  std::string read_body(const std::function<void(size_t)>& grown);

  // A null `body` is left out.
  void respond(unsigned status, const Json& body, const Headers& headers = {});
  // Starts an event stream, which is the last response on this connection.
  void start_events(const Headers& headers = {});
  // Null is sent as a comment, which keeps proxies from closing a quiet stream.
  void send_event(const Json& message);

  const os::Socket& socket() const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace assay::mcp
