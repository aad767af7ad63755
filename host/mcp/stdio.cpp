#include "mcp/stdio.hpp"

#include "base/text.hpp"
#include "mcp/connection.hpp"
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
    if (!std::exchange(too_long_, false) && !trim(line).empty()) {
      connection_.receive(line);
    }
  }

private:
  void append(std::string_view part) {
    if (!too_long_ && line_.size() + part.size() > max_megabytes_ << 20U) {
      too_long_ = true;
      std::string().swap(line_);
      send_(RpcError(RpcError::bad_request,
                     fmt::format("the message is over the limit of {} MB (limits.request_mb); put "
                                 "the data in a file and pass its path",
                                 max_megabytes_))
                .response({}));
    }
    if (!too_long_) {
      line_ += part;
    }
  }

  Connection& connection_;
  const Send& send_;
  uint64_t max_megabytes_;
  std::string line_;
  bool too_long_ = false;
};

} // namespace

void serve_stdio(Host& host) {
  const int stop = os::catch_stop_signals();
  std::mutex writing;
  std::atomic<bool> client_listens = true;
  const Send send = [&](const Json& message) {
    const std::string line = message.dump() + '\n';
    const std::lock_guard lock(writing);
    try {
      client_listens = client_listens && os::write_all(os::standard_output, line);
    } catch (const Error&) {
      client_listens = false;
    }
  };

  Connection connection(host, send);
  Lines lines(connection, send, host.policy()["limits.request_mb"].count());
  std::string buffer(size_t{64} << 10U, '\0');
  while (client_listens && os::wait_for_input(os::standard_input, stop)) {
    const size_t size = os::read_some(os::standard_input, buffer.data(), buffer.size());
    if (size == 0) {
      lines.end_line();
      connection.close(grace_ms);
      return;
    }
    lines.add({buffer.data(), size});
  }
  connection.close(0);
}

} // namespace assay::mcp
