#pragma once

#include "base/reads.hpp"

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>

namespace assay {

// The deadline, cancellation and progress of one call, and what it has read. Any thread may use it.
class Control {
public:
  // Called at most ten times a second, with `done` always rising. `total` is 0 if not known.
  using Listener = std::function<void(uint64_t done, uint64_t total)>;

  explicit Control(Listener listener = {});

  void limit_time(int64_t milliseconds);
  // `reason` must be a literal.
  void cancel(const char* reason = "the call was cancelled") { cancelled_for_ = reason; }
  bool is_cancelled() const { return cancelled_for_ != nullptr; }
  bool should_stop() const;
  // Throws Error, of kind cancelled or timeout, if the call should stop.
  void check() const;

  void expect(uint64_t bytes) { total_ += bytes; }
  void advance(uint64_t bytes);

  // Tells the audit log that the call used this file or connection, perhaps through a cache. What
  // a worker opens is noted without it.
  void note_read(std::string_view source, std::string_view table = {}) {
    reads_.add(source, table);
  }
  Reads& reads() { return reads_; }

private:
  Listener listener_;
  Reads reads_;
  std::atomic<const char*> cancelled_for_ = nullptr;
  int64_t limit_ms_ = 0;
  int64_t deadline_ms_ = 0;
  std::atomic<uint64_t> total_ = 0;

  std::mutex mutex_; // guards what follows
  uint64_t done_ = 0;
  int64_t told_at_ms_;
};

} // namespace assay
