#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <set>
#include <string>
#include <thread>
#include <vector>

namespace assay::mcp {

// Threads for tasks that block: started when needed, and kept. Past `max_threads`, a task starts
// only if none of its kind is running, so that a quick one never waits behind slow ones.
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
  bool post(std::function<void()> task, std::string kind = "");
  // Whether all tasks ended within this time.
  bool wait_until_idle(int milliseconds);

private:
  struct Task {
    std::function<void()> run;
    std::string kind;
  };

  bool may_start(const std::string& kind) const;
  void start(Task task);
  void finish(const std::string& kind);
  void work();

  size_t max_threads_;
  size_t max_tasks_;

  std::mutex mutex_; // guards what follows
  std::condition_variable posted_;
  std::condition_variable drained_;
  std::deque<Task> waiting_;
  std::deque<Task> ready_;             // each for the next free thread
  std::multiset<std::string> running_; // the kind of each task that is ready or has a thread
  std::vector<std::thread> threads_;
  bool closing_ = false;
};

} // namespace assay::mcp
