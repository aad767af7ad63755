#include "os/dialer.hpp"

#include "base/clock.hpp"

#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <ucontext.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <memory>
#include <mutex>
#include <system_error>

namespace assay::os {
namespace {

constexpr int64_t patience_ms = 8000;

// 0, an errno, or one of getaddrinfo's codes, which are negative.
using Fault = int;

// A server whose machine goes away is noticed within a minute, however long its statement takes.
void set_options(const Descriptor& socket) {
  for (const auto [level, option, value] : {std::array<int, 3>{IPPROTO_TCP, TCP_NODELAY, 1},
                                            {SOL_SOCKET, SO_KEEPALIVE, 1},
                                            {IPPROTO_TCP, TCP_KEEPIDLE, 20},
                                            {IPPROTO_TCP, TCP_KEEPINTVL, 10},
                                            {IPPROTO_TCP, TCP_KEEPCNT, 3}}) {
    setsockopt(socket.number(), level, option, &value, sizeof value);
  }
}

// It gives up once `asker` is shut.
Fault connect_within(const Descriptor& socket, const addrinfo& address, int64_t milliseconds,
                     const Descriptor& asker) {
  if (!socket || (connect(socket.number(), address.ai_addr, address.ai_addrlen) != 0 &&
                  errno != EINPROGRESS)) {
    return errno;
  }
  std::array<pollfd, 2> waiting{{{socket.number(), POLLOUT, 0}, {asker.number(), POLLRDHUP, 0}}};
  poll(waiting.data(), waiting.size(), static_cast<int>(std::max<int64_t>(milliseconds, 0)));
  Fault fault = ETIMEDOUT;
  if (socklen_t size = sizeof fault; waiting[0].revents != 0) {
    getsockopt(socket.number(), SOL_SOCKET, SO_ERROR, &fault, &size);
  }
  return fault;
}

Fault dial(const std::string& host, uint16_t port, const Descriptor& asker,
           std::vector<Descriptor>& connected) {
  const int64_t deadline = monotonic_ms() + patience_ms;
  addrinfo wanted{};
  wanted.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  Fault fault = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &wanted, &found);
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  for (const addrinfo* address = found; address != nullptr; address = address->ai_next) {
    Descriptor made(socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    const int64_t share = (deadline - monotonic_ms()) / (address->ai_next != nullptr ? 2 : 1);
    if (fault = connect_within(made, *address, share, asker); fault == 0) {
      set_options(made);
      connected.push_back(std::move(made));
      break;
    }
  }
  return fault;
}

// A request is one byte, so the worker has no say in where the connection goes.
void answer_requests(const Channel& channel, const std::string& host, uint16_t port) {
  char request = 0;
  for (std::vector<Descriptor> files; channel.receive(&request, 1, files); files.clear()) {
    files.clear();
    const Fault fault = dial(host, port, channel.descriptor(), files);
    channel.send({reinterpret_cast<const char*>(&fault), sizeof fault}, files);
  }
}

struct Asking {
  Channel channel{Descriptor()};
  std::mutex mutex;
  std::atomic<Fault> last_fault = 0;
} asking;

// What `socket` would return to the C library.
int ask_for_socket(bool is_blocking) {
  const std::lock_guard lock(asking.mutex);
  Fault fault = 0;
  std::vector<Descriptor> files;
  if (!asking.channel.send("?") ||
      !asking.channel.receive(reinterpret_cast<char*>(&fault), sizeof fault, files)) {
    fault = EPIPE;
  }
  asking.last_fault = fault;
  if (files.empty()) {
    return fault > 0 ? -fault : -EHOSTUNREACH;
  }
  fcntl(files.front().number(), F_SETFL, is_blocking ? 0 : O_NONBLOCK);
  return fcntl(files.front().number(), F_DUPFD_CLOEXEC, 0);
}

// The signal comes only from within a call of `socket`, so this interrupts nothing else.
void on_trapped_call(int /*signal*/, siginfo_t* /*info*/, void* context) {
  mcontext_t& registers = static_cast<ucontext_t*>(context)->uc_mcontext;
#if defined(__x86_64__)
  auto& result = registers.gregs[REG_RAX];
  const auto type = registers.gregs[REG_RSI];
#else
  auto& result = registers.regs[0];
  const auto type = registers.regs[1];
#endif
  const int interrupted = errno;
  result = int64_t{ask_for_socket((type & SOCK_NONBLOCK) == 0)};
  errno = interrupted;
}

} // namespace

Dialer::Dialer(std::string host, uint16_t port) {
  auto [ours, theirs] = Channel::make_pair();
  far_end_ = theirs.descriptor().duplicate();
  near_end_ = ours.descriptor().duplicate();
  thread_ = std::thread(answer_requests, std::move(ours), std::move(host), port);
}

Dialer::~Dialer() {
  shutdown(near_end_.number(), SHUT_RDWR);
  thread_.join();
}

void take_sockets_from(Descriptor dialer) {
  asking.channel = Channel(std::move(dialer));
  struct sigaction action {};
  action.sa_sigaction = on_trapped_call;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGSYS, &action, nullptr);
  // A lost server is an error to report, and Ctrl-C is for the host to pass on as a stop.
  for (const int signal : {SIGPIPE, SIGINT, SIGTERM, SIGHUP}) {
    std::signal(signal, SIG_IGN);
  }
}

std::string take_dialing_fault() {
  const Fault fault = asking.last_fault.exchange(0);
  return fault == 0 ? "" : fault < 0 ? gai_strerror(fault) : std::generic_category().message(fault);
}

} // namespace assay::os
