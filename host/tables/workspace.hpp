// Working memory with a budget: what does not fit goes to a scratch file, which the system pages.
#pragma once

#include "base/error.hpp"
#include "workers/codec.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <functional>
#include <span>

namespace assay {
class Policy;
}

namespace assay::tables {

// The bytes that loaded tables may hold, and that one job may work in.
uint64_t memory_budget(const Policy& policy);

// How often a long loop shows that its job is alive.
constexpr size_t steps_between_beats = size_t{1} << 16U;

// The threads that pay for their start on this many cells.
uint32_t lanes_for(uint64_t cells);
// Runs task(slot) for each column of a table. Those with the most entries go first, so that the
// threads end together.
void for_each_column(uint64_t rows, const std::vector<uint32_t>& entry_counts,
                     const std::function<void(size_t)>& task);

// For the host to give a job. Null if the temporary folder takes none.
SharedDescriptor try_scratch_file();

// What a load needs if its table outgrows the memory.
struct Scratch {
  static Scratch make() { return {try_scratch_file(), try_scratch_file()}; }

  SharedDescriptor work;
  SharedDescriptor block;
};

// A job needs a scratch file and got none.
class NoScratchFile : public Error {
public:
  NoScratchFile();
};

// Any thread may use it.
class Workspace {
public:
  struct Block {
    char* data = nullptr;
    size_t size = 0;
    std::optional<uint64_t> offset{}; // in the scratch file
  };

  // `scratch` may be null.
  Workspace(const Policy& policy, const os::Descriptor* scratch);

  // At least `size` zeroed bytes.
  Block take(size_t size);
  // Makes it at least `size` bytes, of which the first `used` stay and the others are zero.
  void enlarge(Block& block, size_t used, size_t size);
  void give_back(const Block& block);

private:
  bool has_room_for(size_t size);

  uint64_t budget_;
  const os::Descriptor* scratch_;
  std::atomic<uint64_t> in_memory_ = 0;
  std::atomic<uint64_t> scratch_end_ = 0;
};

// A growing array of plain values. New items are zero.
template <typename Item> class Buffer {
public:
  explicit Buffer(Workspace& workspace, size_t size = 0) : workspace_(&workspace) { grow_to(size); }
  Buffer(Buffer&& other) noexcept : workspace_(other.workspace_) { *this = std::move(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(block_, other.block_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Buffer() { workspace_->give_back(block_); }

  size_t size() const { return size_; }
  Item* begin() const { return reinterpret_cast<Item*>(block_.data); }
  Item* end() const { return begin() + size_; }
  Item& operator[](size_t index) const { return begin()[index]; }
  std::string_view bytes() const { return {block_.data, size_ * sizeof(Item)}; }

  void reserve(size_t size) {
    if (size * sizeof(Item) > block_.size) {
      workspace_->enlarge(block_, size_ * sizeof(Item), size * sizeof(Item));
    }
  }
  void grow_to(size_t size) {
    reserve(size);
    size_ = std::max(size_, size);
  }
  void push(const Item& item) {
    reserve(size_ + 1);
    begin()[size_++] = item;
  }
  void append(std::span<const Item> items) {
    grow_to(size_ + items.size());
    std::copy(items.begin(), items.end(), end() - items.size());
  }
  // What is added after this is not zero.
  void cut_to(size_t size) { size_ = size; }
  void release() { *this = Buffer(*workspace_); }

private:
  Workspace* workspace_;
  Workspace::Block block_;
  size_t size_ = 0;
};

} // namespace assay::tables
