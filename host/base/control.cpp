#include "base/control.hpp"

#include "base/error.hpp"

#include <chrono>

namespace assay {
namespace {

int64_t now_ms() {
  return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
}

} // namespace

Control::Control(Listener listener) : listener_(std::move(listener)), told_at_ms_(now_ms()) {}

void Control::limit_time(int64_t milliseconds) {
  limit_ms_ = milliseconds;
  deadline_ms_ = now_ms() + milliseconds;
}

bool Control::should_stop() const {
  return cancelled_ || (limit_ms_ > 0 && now_ms() >= deadline_ms_);
}

void Control::check() const {
  if (cancelled_) {
    throw Error(Error::Kind::cancelled, "the call was cancelled");
  }
  if (should_stop()) {
    throw Error(Error::Kind::timeout,
                fmt::format("the call timed out after {} ms; ask for less at once, or have the "
                            "owner raise --timeout-ms",
                            limit_ms_));
  }
}

void Control::advance(uint64_t bytes) {
  constexpr int64_t quiet_ms = 100;
  if (!listener_ || bytes == 0) {
    return;
  }
  const std::lock_guard lock(mutex_);
  done_ += bytes;
  if (const int64_t now = now_ms(); now - told_at_ms_ >= quiet_ms) {
    told_at_ms_ = now;
    listener_(done_, total_ > done_ ? total_.load() : done_);
  }
}

} // namespace assay
