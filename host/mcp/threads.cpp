#include "mcp/threads.hpp"

#include <algorithm>

namespace assay::mcp {

Threads::~Threads() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  posted_.notify_all();
  for (std::thread& thread : threads_) {
    thread.join();
  }
}

bool Threads::post(std::function<void()> task, std::string kind) {
  const std::lock_guard lock(mutex_);
  if (running_.size() + waiting_.size() >= max_tasks_) {
    return false;
  }
  if (!may_start(kind)) {
    waiting_.push_back({std::move(task), std::move(kind)});
    return true;
  }
  if (running_.size() >= threads_.size()) {
    try {
      threads_.emplace_back(&Threads::work, this);
    } catch (const std::system_error&) {
      return false;
    }
  }
  start({std::move(task), std::move(kind)});
  posted_.notify_one();
  return true;
}

bool Threads::wait_until_idle(int milliseconds) {
  std::unique_lock lock(mutex_);
  return drained_.wait_for(lock, std::chrono::milliseconds(milliseconds),
                           [&] { return running_.empty(); });
}

bool Threads::may_start(const std::string& kind) const {
  return running_.size() < max_threads_ || !running_.contains(kind);
}

void Threads::start(Task task) {
  running_.insert(task.kind);
  ready_.push_back(std::move(task));
}

// Hands the thread on. Each kind that waits keeps one task running.
void Threads::finish(const std::string& kind) {
  running_.erase(running_.find(kind));
  auto next =
      running_.contains(kind) ? waiting_.end() : std::ranges::find(waiting_, kind, &Task::kind);
  if (next == waiting_.end()) {
    next = waiting_.begin();
  }
  if (next != waiting_.end() && may_start(next->kind)) {
    start(std::move(*next));
    waiting_.erase(next);
  } else if (running_.empty()) {
    drained_.notify_all();
  }
}

void Threads::work() {
  std::unique_lock lock(mutex_);
  for (;;) {
    posted_.wait(lock, [&] { return closing_ || !ready_.empty(); });
    if (ready_.empty()) {
      return;
    }
    Task task = std::move(ready_.front());
    ready_.pop_front();
    lock.unlock();
    task.run();
    task.run = nullptr;
    lock.lock();
    finish(task.kind);
  }
}

} // namespace assay::mcp
