#include "tables/lru_cache.hpp"

#include "base/control.hpp"
#include "base/error.hpp"
#include "tables/jobs.hpp"

#include <algorithm>

namespace assay::tables {
namespace {

// Each block is an open file, of which a process may have only so many.
constexpr size_t most_blocks = 1024;
constexpr size_t most_items = 2048;
constexpr uint64_t smallest_worth_a_look = uint64_t{256} << 10U;

uint64_t size_of(const Item& item, bool spilled) {
  uint64_t size = 0;
  for (const LoadedTable& piece : item.pieces) {
    for (const Block& block : piece.blocks) {
      size += block.is_spilled == spilled ? block.size : 0;
    }
  }
  return size;
}

// Only to free memory early: an item of another state is never lent. Asking after every small
// one would make a folder of small tables slow.
bool is_worth_dropping(const Item& item) {
  if (size_of(item, false) + size_of(item, true) < smallest_worth_a_look) {
    return false;
  }
  try {
    return state_of(item.file).identity != item.state;
  } catch (const Error&) {
    return true;
  }
}

} // namespace

LruCache::Lease::Lease(LruCache& cache, const std::string& key, const TableFile& file,
                       const os::FileVersion& state, const Control& control)
    : cache_(cache), keeps_(state.is_settled) {
  std::unique_lock lock(cache.mutex_);
  while (cache.leased_.contains(key)) {
    cache.returned_.wait_for(lock, std::chrono::milliseconds(20));
    control.check();
  }
  const auto found = std::find_if(cache.items_.begin(), cache.items_.end(), [&](const Item& item) {
    return item.state == state.identity && item.key == key;
  });
  if (found != cache.items_.end()) {
    held_.splice(held_.end(), cache.items_, found);
  } else {
    held_.push_back({key, file, state.identity});
    cache.items_.remove_if(
        [&](const Item& item) { return item.key == key || is_worth_dropping(item); });
  }
  cache.leased_.insert(key);
}

LruCache::Lease::~Lease() {
  const std::lock_guard lock(cache_.mutex_);
  cache_.leased_.erase(item().key);
  if (keeps_) {
    cache_.items_.splice(cache_.items_.begin(), held_);
    cache_.drop_least_recent();
  }
  cache_.returned_.notify_all();
}

// What has spilled to disk is outside the budget, but only the two latest such tables stay: enough
// for a join.
void LruCache::drop_least_recent() {
  constexpr size_t most_spilled = 2;
  uint64_t size = 0;
  size_t blocks = 0;
  size_t spilled = 0;
  size_t items = 0;
  items_.remove_if([&](const Item& item) {
    const uint64_t own_size = size_of(item, false);
    const bool has_spilled = size_of(item, true) > 0;
    if (size + own_size > budget_ || blocks + item.pieces.size() > most_blocks ||
        (has_spilled && ++spilled > most_spilled) || ++items > most_items) {
      return true;
    }
    size += own_size;
    blocks += item.pieces.size();
    return false;
  });
}

} // namespace assay::tables
