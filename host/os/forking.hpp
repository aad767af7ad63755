// Running code that nobody trusts in a locked-down fork of a worker.
#pragma once

#include "os/channel.hpp"

#include <functional>

namespace assay::os {

// Does what forks need and the sandbox would deny. Call it before entering that.
void prepare_to_fork();

struct Fork {
  int pid;
  // Lets another process end it. On a system without pidfds it is closed, and `cpu_ms` ends the
  // fork.
  Descriptor handle;
};

// Runs `body` in a copy of this process, which must have one thread. The copy dies with it, and
// can send on `answer` and grow by `memory_bytes`. It has no other file, and can open none, make no
// socket, start no process and not sleep. The kernel kills it soon after `cpu_ms`. If it cannot be
// confined, it ends without running `body`.
Fork fork_confined(const Channel& answer, uint64_t memory_bytes, int64_t cpu_ms,
                   const std::function<void()>& body);

// Watches a fork from outside, and kills it when done.
class ForkWatch {
public:
  explicit ForkWatch(Fork fork) : fork_(std::move(fork)) {}
  ~ForkWatch();

  // The processor time that it has used; 0 once it has gone.
  int64_t cpu_ms() const;

private:
  Fork fork_;
};

} // namespace assay::os
