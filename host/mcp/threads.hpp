#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <thread>
#include <vector>

namespace assay::mcp {

// Threads for tasks that block: started when needed, and kept.
class Threads {
public:
  Threads(size_t max_threads, size_t max_tasks)
      : max_threads_(max_threads), max_tasks_(max_tasks) {}
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;
  // Runs all that is waiting first.
  ~Threads();

  // False, with the task dropped, if `max_tasks` are running or waiting already. Tasks must not
  // throw.
  bool post(std::function<void()> task);
  // Whether all tasks ended within this time.
  bool wait_until_idle(int milliseconds);

private:
  void work();

  size_t max_threads_;
  size_t max_tasks_;

  std::mutex mutex_; // guards what follows
  std::condition_variable posted_;
  std::condition_variable drained_;
  std::deque<std::function<void()>> waiting_;
  std::vector<std::thread> threads_;
  size_t unfinished_ = 0;
  bool closing_ = false;
};

} // namespace assay::mcp
