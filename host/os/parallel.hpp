#pragma once

#include <cstdint>
#include <functional>

namespace assay {

// The cores that this process may use.
uint32_t core_count();

// Runs task(index, lane) for each index below `count` on up to `lanes` threads, the caller's among
// them. Tasks start in order. The first exception keeps the rest from starting and is rethrown.
void parallel_for(uint64_t count, const std::function<void(uint64_t, uint32_t)>& task,
                  uint32_t lanes = core_count());

} // namespace assay
