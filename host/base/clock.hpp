#pragma once

#include <chrono>
#include <cstdint>

namespace assay {

// Milliseconds on a clock that never goes back.
inline int64_t monotonic_ms() {
  return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
}

} // namespace assay
