#include "python/field_heap.hpp"

#include "python/interpreter.hpp"

#include <linux/mman.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>

namespace assay::python {
namespace {

// Addresses only: memory is taken a step at a time.
constexpr size_t reserved_size = size_t{64} << 30U;
constexpr size_t step_size = size_t{2} << 20U;
constexpr size_t most_steps_ahead = 8;
constexpr size_t chunk_size = size_t{32} << 10U;
constexpr size_t largest_block = 2048;
// Larger blocks are mostly the tables of dicts, which reading leaves alone.
constexpr size_t largest_counted = 112;

struct Lane {
  char* next = nullptr;
  char* end = nullptr;
};

struct Heap {
  bool holds(const void* block) const {
    return reinterpret_cast<uintptr_t>(block) - reinterpret_cast<uintptr_t>(begin) < reserved;
  }

  bool refill(Lane& lane) {
    if (used % step_size == 0) {
      const size_t lead = std::min(used / step_size, most_steps_ahead) * step_size;
      if (const size_t wanted = used + step_size + lead; wanted > usable) {
        const size_t more = wanted - usable + lead;
        if (usable + more > reserved ||
            mprotect(begin + usable, more, PROT_READ | PROT_WRITE) != 0) {
          return false;
        }
        usable += more;
      }
      clear_until(used + step_size + lead);
    }
    lane = {begin + used, begin + used + chunk_size};
    used += chunk_size;
    return true;
  }

  void clear_until(size_t end) {
    soon_used = end;
    soon_used.notify_one();
  }

  // Null if Python's own allocator is to do it.
  void* take(size_t size, bool is_object) {
    if (BesideField::current == BesideField::none || size - 1 >= largest_block) {
      return nullptr;
    }
    size = (size + 7) & ~size_t{7};
    Lane& lane = lanes[BesideField::current][is_object && size <= largest_counted ? 0 : 1];
    if (static_cast<size_t>(lane.end - lane.next) < size && !refill(lane)) {
      return nullptr;
    }
    lane.next += size;
    return lane.next - size;
  }

  PyMemAllocatorEx usual{};
  char* begin = nullptr;
  size_t reserved = 0;
  size_t usable = 0;
  size_t used = 0;
  std::atomic<size_t> soon_used = 0;
  std::array<std::array<Lane, 2>, BesideField::lane_count> lanes{};
} heap;

template <bool IsObject> void* allocate(void* context, size_t size) {
  void* block = heap.take(size, IsObject);
  return block != nullptr ? block : heap.usual.malloc(context, size);
}

void* reallocate(void* context, void* block, size_t size) {
  if (!heap.holds(block)) {
    return heap.usual.realloc(context, block, size);
  }
  void* moved = heap.usual.malloc(context, size);
  if (moved != nullptr) {
    // Its old size is not kept; copying some of its neighbours too is harmless.
    const size_t readable = heap.begin + heap.usable - static_cast<char*>(block);
    std::memcpy(moved, block, std::min({size, largest_block, readable}));
  }
  return moved;
}

void release(void* context, void* block) {
  if (!heap.holds(block)) {
    heap.usual.free(context, block);
  }
}

void clear_ahead(const std::stop_token& stop) {
  // Under a few steps there is nothing to gain.
  size_t cleared = 4 * step_size;
  for (size_t end = heap.soon_used; !stop.stop_requested(); end = heap.soon_used) {
    if (cleared >= end) {
      heap.soon_used.wait(end);
    } else {
      madvise(heap.begin + cleared, step_size, MADV_POPULATE_WRITE);
      cleared += step_size;
    }
  }
}

} // namespace

FieldHeap::FieldHeap(bool uses_thread) {
  // The values of dicts that share keys come from the second domain. In an ordinary build of Python
  // the two have one allocator; in others only speed is lost.
  PyMemAllocatorEx second{};
  PyMem_GetAllocator(PYMEM_DOMAIN_OBJ, &heap.usual);
  PyMem_GetAllocator(PYMEM_DOMAIN_MEM, &second);
  if (second.ctx != heap.usual.ctx || second.malloc != heap.usual.malloc) {
    return;
  }
  void* region = mmap(nullptr, reserved_size + step_size, PROT_NONE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (region == MAP_FAILED) {
    return; // as under `ulimit -v`; only speed is lost
  }
  heap.begin =
      static_cast<char*>(region) + (step_size - reinterpret_cast<uintptr_t>(region) % step_size);
  heap.reserved = reserved_size;
  // Huge pages spare most page faults and make forking cheap. A small document needs none.
  madvise(heap.begin + step_size, reserved_size - step_size, MADV_HUGEPAGE);

  PyMemAllocatorEx hooks{heap.usual.ctx, allocate<true>, heap.usual.calloc, reallocate, release};
  PyMem_SetAllocator(PYMEM_DOMAIN_OBJ, &hooks);
  hooks.malloc = allocate<false>;
  PyMem_SetAllocator(PYMEM_DOMAIN_MEM, &hooks);
  if (uses_thread) {
    clearer_ = std::jthread(clear_ahead);
  }
}

FieldHeap::~FieldHeap() {
  clearer_.request_stop();
  heap.clear_until(heap.soon_used + 1);
}

} // namespace assay::python
