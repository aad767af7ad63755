#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <thread>
#include <vector>

namespace assay::mcp {

// The threads on which calls run: started when needed, and kept.
class CallThreads {
public:
  CallThreads() = default;
  CallThreads(const CallThreads&) = delete;
  CallThreads& operator=(const CallThreads&) = delete;
  // Runs all that is waiting first.
  ~CallThreads();

  // False, with the task dropped, if too many are waiting already. Tasks must not throw.
  bool post(std::function<void()> task);
  // Whether all tasks ended within this time.
  bool wait_until_idle(int milliseconds);

private:
  void work();

  std::mutex mutex_; // guards what follows
  std::condition_variable posted_;
  std::condition_variable drained_;
  std::deque<std::function<void()>> waiting_;
  std::vector<std::thread> threads_;
  size_t unfinished_ = 0;
  bool closing_ = false;
};

} // namespace assay::mcp
