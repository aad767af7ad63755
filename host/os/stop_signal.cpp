#include "os/stop_signal.hpp"

#include "os/file.hpp"

#include <poll.h>
#include <sys/eventfd.h>

#include <array>
#include <cerrno>
#include <csignal>

namespace assay::os {

int catch_stop_signals() {
  static const int event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  if (event < 0) {
    fail_on("watching for signals");
  }
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) {
    std::signal(signal, [](int) {
      const int interrupted = errno;
      eventfd_write(event, 1);
      errno = interrupted;
    });
  }
  return event;
}

bool wait_for_input(int descriptor, int stop) {
  std::array<pollfd, 2> waiting{{{descriptor, POLLIN, 0}, {stop, POLLIN, 0}}};
  while (poll(waiting.data(), waiting.size(), -1) < 0 && errno == EINTR) {
  }
  return waiting[1].revents == 0;
}

} // namespace assay::os
