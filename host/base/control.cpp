#include "base/control.hpp"

#include "base/clock.hpp"
#include "base/error.hpp"

namespace assay {

Control::Control(Listener listener) : listener_(std::move(listener)), told_at_ms_(monotonic_ms()) {}

void Control::limit_time(int64_t milliseconds) {
  limit_ms_ = milliseconds;
  deadline_ms_ = monotonic_ms() + milliseconds;
}

bool Control::should_stop() const {
  return is_cancelled() || (limit_ms_ > 0 && monotonic_ms() >= deadline_ms_);
}

void Control::check() const {
  if (const char* reason = cancelled_for_) {
    throw Error(Error::Kind::cancelled, reason);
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
  if (const int64_t now = monotonic_ms(); now - told_at_ms_ >= quiet_ms) {
    told_at_ms_ = now;
    // Some work reads its input more than once, and then the end is not known.
    listener_(done_, total_ >= done_ ? total_.load() : 0);
  }
}

} // namespace assay
