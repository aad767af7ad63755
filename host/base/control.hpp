#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>

namespace assay {

// The deadline, cancellation and progress of one call. Any thread may use it.
class Control {
public:
  // Called at most ten times a second, with `done` always rising. `total` is 0 if not known.
  using Listener = std::function<void(uint64_t done, uint64_t total)>;

  explicit Control(Listener listener = {});

  void limit_time(int64_t milliseconds);
  void cancel() { cancelled_ = true; }
  bool is_cancelled() const { return cancelled_; }
  bool should_stop() const;
  // Throws Error, of kind cancelled or timeout, if the call should stop.
  void check() const;

  void expect(uint64_t bytes) { total_ += bytes; }
  void advance(uint64_t bytes);

private:
  Listener listener_;
  std::atomic<bool> cancelled_ = false;
  int64_t limit_ms_ = 0;
  int64_t deadline_ms_ = 0;
  std::atomic<uint64_t> total_ = 0;

  std::mutex mutex_; // guards what follows
  uint64_t done_ = 0;
  int64_t told_at_ms_;
};

} // namespace assay
