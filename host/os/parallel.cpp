#include "os/parallel.hpp"

#include "os/system.hpp"

#include <atomic>
#include <system_error>
#include <thread>
#include <vector>

namespace assay {

uint32_t core_count() {
  static const uint32_t count = os::usable_cores();
  return count;
}

void parallel_for(uint64_t count, const std::function<void(uint64_t, uint32_t)>& task,
                  uint32_t lanes) {
  std::atomic<uint64_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  const auto drain = [&](uint32_t lane) {
    try {
      for (uint64_t index = next++; index < count && !failed; index = next++) {
        task(index, lane);
      }
    } catch (...) {
      if (!failed.exchange(true)) {
        failure = std::current_exception();
      }
    }
  };

  std::vector<std::thread> threads;
  threads.reserve(lanes);
  try {
    for (uint32_t lane = 1; lane < lanes && lane < count; ++lane) {
      threads.emplace_back(drain, lane);
    }
  } catch (const std::system_error&) {
    // The threads that did start share the work.
  }
  drain(0);
  for (std::thread& thread : threads) {
    thread.join();
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

} // namespace assay
