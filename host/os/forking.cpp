#include "os/forking.hpp"

#include "base/error.hpp"
#include "os/sandbox.hpp"
#include "os/system.hpp"

#include <fcntl.h>
#include <linux/sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>

namespace assay::os {
namespace {

// Numbers are given out lowest first, and a worker has only a few open.
constexpr int descriptors_to_close = 128;

const Descriptor& memory_report() {
  static const Descriptor report(open("/proc/self/statm", O_RDONLY | O_CLOEXEC));
  return report;
}

// What counts against this process's memory limit now.
uint64_t allocated_bytes() {
  std::array<char, 256> text{};
  unsigned long pages = 0;
  if (pread(memory_report().number(), text.data(), text.size() - 1, 0) <= 0 ||
      std::sscanf(text.data(), "%*u %*u %*u %*u %*u %lu", &pages) != 1) {
    fail_on("/proc/self/statm");
  }
  return pages * static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
}

void confine(int parent, int answer, uint64_t memory_bytes, int64_t cpu_ms) {
  if (prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0) != 0 || getppid() != parent) {
    fail("a filter's process could not be tied to its parent");
  }
  enter_fork_sandbox(answer, memory_bytes, cpu_ms / 1000 + 2);
  for (int number = 0; number < descriptors_to_close; ++number) {
    if (number != answer) {
      close(number);
    }
  }
}

} // namespace

void prepare_to_fork() {
  memory_report();
  // The kernel then clears away forks that have ended.
  std::signal(SIGCHLD, SIG_IGN);
}

Fork fork_confined(const Channel& answer, uint64_t memory_bytes, int64_t cpu_ms,
                   const std::function<void()>& body) {
  const uint64_t memory_limit = allocated_bytes() + memory_bytes;
  const int parent = getpid();
  int handle = -1;
  // Not fork(): with the handle, the worker needs no right to signal processes by number.
  long pid = syscall(SYS_clone, CLONE_PIDFD | SIGCHLD, nullptr, &handle, nullptr, nullptr);
  if (pid < 0) {
    pid = syscall(SYS_clone, SIGCHLD, nullptr, nullptr, nullptr, nullptr);
  }
  if (pid < 0) {
    fail_on("starting a filter's process");
  }
  if (pid > 0) {
    return {static_cast<int>(pid), Descriptor(handle)};
  }
  try {
    confine(parent, answer.descriptor().number(), memory_limit, cpu_ms);
    body();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "assay: %s\n", error.what());
  }
  exit_now(1);
}

ForkWatch::~ForkWatch() {
  syscall(SYS_pidfd_send_signal, fork_.handle.number(), SIGKILL, nullptr, 0);
}

int64_t ForkWatch::cpu_ms() const {
  clockid_t clock{};
  timespec used{};
  if (clock_getcpuclockid(fork_.pid, &clock) != 0 || clock_gettime(clock, &used) != 0) {
    return 0;
  }
  return used.tv_sec * 1000 + used.tv_nsec / 1000000;
}

} // namespace assay::os
