#include "os/socket.hpp"

#include "base/clock.hpp"
#include "base/error.hpp"
#include "os/stop_signal.hpp"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <memory>
#include <system_error>

namespace assay::os {
namespace {

using Addresses = std::unique_ptr<addrinfo, void (*)(addrinfo*)>;

Addresses look_up(const std::string& name, uint16_t port) {
  addrinfo wanted{};
  wanted.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (const int fault = getaddrinfo(name.c_str(), std::to_string(port).c_str(), &wanted, &found)) {
    fail("cannot listen on `{}`: {}; give --host an address of this machine, such as 127.0.0.1",
         name, gai_strerror(fault));
  }
  return {found, freeaddrinfo};
}

std::string numeric_name(const sockaddr* address, socklen_t size) {
  std::array<char, NI_MAXHOST> text{};
  getnameinfo(address, size, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
  return text.data();
}

void switch_on(const Descriptor& socket, int level, int option) {
  const int on = 1;
  setsockopt(socket.number(), level, option, &on, sizeof on);
}

// Whether `descriptor` has one of `events` before the deadline, and before `stop` is readable.
bool wait_for(int descriptor, short events, int64_t deadline, int stop = -1) {
  std::array<pollfd, 2> waiting{{{descriptor, events, 0}, {stop, POLLIN, 0}}};
  const auto left = [&] {
    return static_cast<int>(std::max<int64_t>(deadline - monotonic_ms(), 0));
  };
  while (poll(waiting.data(), waiting.size(), left()) < 0 && errno == EINTR) {
  }
  return waiting[0].revents != 0 && waiting[1].revents == 0;
}

bool may_retry() { return errno == EAGAIN || errno == EINTR; }

} // namespace

std::string resolve_address(const std::string& name) {
  const Addresses found = look_up(name, 0);
  const addrinfo* chosen = found.get();
  while (chosen != nullptr && chosen->ai_family != AF_INET) {
    chosen = chosen->ai_next;
  }
  chosen = chosen != nullptr ? chosen : found.get();
  return numeric_name(chosen->ai_addr, chosen->ai_addrlen);
}

bool is_loopback(const std::string& numeric_address) {
  return numeric_address.starts_with("127.") || numeric_address == "::1";
}

Descriptor listen_on(const std::string& numeric_address, uint16_t port) {
  const Addresses address = look_up(numeric_address, port);
  Descriptor listener(socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (listener) {
    switch_on(listener, SOL_SOCKET, SO_REUSEADDR);
  }
  if (!listener || bind(listener.number(), address->ai_addr, address->ai_addrlen) != 0 ||
      listen(listener.number(), SOMAXCONN) != 0) {
    fail("cannot listen on port {} of {}: {}; choose another with --port or --host", port,
         numeric_address, std::generic_category().message(errno));
  }
  return listener;
}

std::optional<Socket> Socket::accept(const Descriptor& listener, int stop) {
  while (wait_for_input(listener.number(), stop)) {
    sockaddr_storage storage{};
    auto* peer = reinterpret_cast<sockaddr*>(&storage);
    socklen_t size = sizeof storage;
    Descriptor socket(accept4(listener.number(), peer, &size, SOCK_CLOEXEC | SOCK_NONBLOCK));
    if (socket) {
      switch_on(socket, IPPROTO_TCP, TCP_NODELAY);
      return Socket(std::move(socket), stop, numeric_name(peer, size));
    }
    // Descriptors may have run out, and the client stays in the queue meanwhile.
    wait_for(stop, POLLIN, monotonic_ms() + 20);
  }
  return std::nullopt;
}

size_t Socket::read(char* buffer, size_t size, int64_t deadline) const {
  while (monotonic_ms() < deadline && wait_for(socket_.number(), POLLIN, deadline, stop_)) {
    const ssize_t got = recv(socket_.number(), buffer, size, 0);
    if (got >= 0 || !may_retry()) {
      return std::max<ssize_t>(got, 0);
    }
  }
  return 0;
}

bool Socket::write(std::string_view bytes, int64_t patience_ms) const {
  while (!bytes.empty()) {
    const ssize_t put = send(socket_.number(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (put >= 0) {
      bytes.remove_prefix(put);
    } else if (!may_retry() || !wait_for(socket_.number(), POLLOUT, monotonic_ms() + patience_ms)) {
      return false;
    }
  }
  return true;
}

bool Socket::has_hung_up() const { return wait_for(socket_.number(), POLLRDHUP, 0); }
bool Socket::is_stopping() const { return wait_for(stop_, POLLIN, 0); }

void Socket::finish(int64_t deadline) const {
  shutdown(socket_.number(), SHUT_WR);
  std::array<char, 16384> dropped;
  while (read(dropped.data(), dropped.size(), deadline) > 0) {
  }
}

} // namespace assay::os
