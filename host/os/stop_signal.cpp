#include "os/stop_signal.hpp"

#include "os/file.hpp"

#include <poll.h>
#include <semaphore.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

namespace assay::os {
namespace {

sem_t hangups;

} // namespace

int catch_stop_signals() {
  static const int event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  if (event < 0) {
    fail_on("watching for signals");
  }
  for (const int signal : {SIGTERM, SIGINT}) {
    const auto before = std::signal(signal, [](int) {
      const int interrupted = errno;
      eventfd_write(event, 1);
      // A write to a client that never reads would block for ever.
      alarm(10);
      errno = interrupted;
    });
    // As for a job that a script starts in the background.
    if (before == SIG_IGN && signal != SIGTERM) {
      std::signal(signal, SIG_IGN);
    }
  }
  return event;
}

void request_stop() { std::raise(SIGTERM); }

void catch_hangups() {
  sem_init(&hangups, 0, 0);
  std::signal(SIGHUP, [](int) { sem_post(&hangups); });
}

void await_hangup() {
  while (sem_wait(&hangups) != 0 && errno == EINTR) {
  }
}

void feign_hangup() { sem_post(&hangups); }

bool wait_for_input(int descriptor, int stop) {
  std::array<pollfd, 2> waiting{{{descriptor, POLLIN, 0}, {stop, POLLIN, 0}}};
  while (poll(waiting.data(), waiting.size(), -1) < 0 && errno == EINTR) {
  }
  return waiting[1].revents == 0;
}

} // namespace assay::os
