// Taking TCP connections. Only dialer.hpp makes one.
#pragma once

#include "os/file.hpp"

namespace assay::os {

// The numeric address for a name, IPv4 if it has one. Throws Error.
std::string resolve_address(const std::string& name);
bool is_loopback(const std::string& numeric_address);
// Throws Error.
Descriptor listen_on(const std::string& numeric_address, uint16_t port);

// A client's connection. `stop` is a descriptor that ends every wait for input once it is readable,
// and a deadline is a time of `monotonic_ms`.
class Socket {
public:
  // Waits for the next client. Nothing once `stop` is readable.
  static std::optional<Socket> accept(const Descriptor& listener, int stop);

  // 0 if the client has gone, the deadline has passed or the stop has come.
  size_t read(char* buffer, size_t size, int64_t deadline) const;
  // False if the client has gone, or has taken nothing for this long.
  bool write(std::string_view bytes, int64_t patience_ms) const;
  // The numeric address of the other end, as it was when accepted.
  const std::string& address() const { return address_; }
  bool has_hung_up() const;
  bool is_stopping() const;
  // Says that no more will be sent, and drops what still comes. Closing with bytes unread would
  // reset the connection, and the client could lose the answer.
  void finish(int64_t deadline) const;

private:
  Socket(Descriptor socket, int stop, std::string address)
      : socket_(std::move(socket)), stop_(stop), address_(std::move(address)) {}

  Descriptor socket_;
  int stop_;
  std::string address_;
};

} // namespace assay::os
