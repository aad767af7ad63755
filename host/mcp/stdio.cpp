#include "mcp/stdio.hpp"

#include "base/text.hpp"
#include "mcp/connection.hpp"
#include "mcp/id_finder.hpp"
#include "os/stop_signal.hpp"
#include "workers/host.hpp"

namespace assay::mcp {
namespace {

// Enough for `echo REQUEST | assay serve`, and less than clients wait before they send SIGTERM.
constexpr int grace_ms = 1500;

// Cuts a stream into messages, and holds no more than one of the largest size allowed.
class Lines {
public:
  Lines(Connection& connection, const Send& send, uint64_t max_megabytes)
      : connection_(connection), send_(send), max_megabytes_(max_megabytes) {}

  void add(std::string_view bytes) {
    while (!bytes.empty()) {
      const size_t end = std::min(bytes.find('\n'), bytes.size());
      append(bytes.substr(0, end));
      if (end == bytes.size()) {
        return;
      }
      end_line();
      bytes.remove_prefix(end + 1);
    }
  }

  void end_line() {
    const std::string line = std::exchange(line_, {});
    IdFinder finder = std::exchange(finder_, {});
    try {
      if (std::exchange(too_long_, false)) {
        throw RpcError::too_large(max_megabytes_);
      }
      if (!trim(line).empty()) {
        connection_.receive(parse_message(line));
      }
    } catch (const RpcError& error) {
      finder.add(line);
      send_(error.response(finder.id()));
    }
  }

private:
  void append(std::string_view part) {
    if (!too_long_ && line_.size() + part.size() > max_megabytes_ << 20U) {
      too_long_ = true;
      finder_.add(std::exchange(line_, {}));
    }
    if (too_long_) {
      finder_.add(part);
    } else {
      line_ += part;
    }
  }

  Connection& connection_;
  const Send& send_;
  uint64_t max_megabytes_;
  std::string line_;
  bool too_long_ = false;
  IdFinder finder_; // has seen what was dropped of this line
};

bool is_delivered(std::string_view line) {
  try {
    return os::write_all(os::standard_output, line);
  } catch (const Error&) {
    return false;
  }
}

// False if `stop` came first.
bool read_until_end(Lines& lines, int stop) {
  std::string buffer(size_t{64} << 10U, '\0');
  while (os::wait_for_input(os::standard_input, stop)) {
    const size_t size = os::read_some(os::standard_input, buffer.data(), buffer.size());
    if (size == 0) {
      lines.end_line();
      return true;
    }
    lines.add({buffer.data(), size});
  }
  return false;
}

} // namespace

void serve_stdio(Server& server) {
  const int stop = os::catch_stop_signals();
  std::mutex writing;
  bool client_listens = true;
  const Send send = [&](const Json& message) {
    const std::string line = message.dump() + '\n';
    const std::lock_guard lock(writing);
    if (client_listens && !is_delivered(line)) {
      client_listens = false;
      os::request_stop();
    }
  };

  Connection connection(server, {"", "stdio"}, "", send);
  Lines lines(connection, send, server.roster()->own_host().policy()["limits.request_mb"].count());
  server.announce("on standard input and output");
  bool input_ended = false;
  try {
    input_ended = read_until_end(lines, stop);
  } catch (const std::exception&) {
    // Running calls still use `send`.
    server.stop(0);
    throw;
  }
  server.stop(input_ended ? grace_ms : 0);
  connection.end_subscriptions();
}

} // namespace assay::mcp
