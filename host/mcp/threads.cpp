#include "mcp/threads.hpp"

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

bool Threads::post(std::function<void()> task) {
  {
    const std::lock_guard lock(mutex_);
    if (unfinished_ >= max_tasks_) {
      return false;
    }
    if (unfinished_ >= threads_.size() && threads_.size() < max_threads_) {
      try {
        threads_.emplace_back(&Threads::work, this);
      } catch (const std::system_error&) {
        return false;
      }
    }
    waiting_.push_back(std::move(task));
    ++unfinished_;
  }
  posted_.notify_one();
  return true;
}

bool Threads::wait_until_idle(int milliseconds) {
  std::unique_lock lock(mutex_);
  return drained_.wait_for(lock, std::chrono::milliseconds(milliseconds),
                           [&] { return unfinished_ == 0; });
}

void Threads::work() {
  std::unique_lock lock(mutex_);
  for (;;) {
    posted_.wait(lock, [&] { return closing_ || !waiting_.empty(); });
    if (waiting_.empty()) {
      return;
    }
    std::function<void()> task = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    task();
    task = nullptr;
    lock.lock();
    if (--unfinished_ == 0) {
      drained_.notify_all();
    }
  }
}

} // namespace assay::mcp
