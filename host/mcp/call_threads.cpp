#include "mcp/call_threads.hpp"

namespace assay::mcp {
namespace {

constexpr size_t max_threads = 32;
constexpr size_t max_waiting = 4096;

} // namespace

CallThreads::~CallThreads() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  posted_.notify_all();
  for (std::thread& thread : threads_) {
    thread.join();
  }
}

bool CallThreads::post(std::function<void()> task) {
  {
    const std::lock_guard lock(mutex_);
    if (waiting_.size() >= max_waiting) {
      return false;
    }
    waiting_.push_back(std::move(task));
    if (++unfinished_ > threads_.size() && threads_.size() < max_threads) {
      threads_.emplace_back(&CallThreads::work, this);
    }
  }
  posted_.notify_one();
  return true;
}

bool CallThreads::wait_until_idle(int milliseconds) {
  std::unique_lock lock(mutex_);
  return drained_.wait_for(lock, std::chrono::milliseconds(milliseconds),
                           [&] { return unfinished_ == 0; });
}

void CallThreads::work() {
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
