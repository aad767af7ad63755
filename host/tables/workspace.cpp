#include "tables/workspace.hpp"

#include "base/error.hpp"
#include "os/memory.hpp"
#include "os/pages.hpp"
#include "os/parallel.hpp"
#include "policy/policy.hpp"

#include <bit>
#include <numeric>

namespace assay::tables {
namespace {

constexpr size_t smallest_block = 128;
constexpr size_t smallest_mapped = size_t{64} << 10U;
constexpr size_t huge_page = size_t{2} << 20U;

size_t in_whole_pages(size_t size) {
  const size_t step = size > huge_page / 2 ? huge_page : smallest_mapped;
  return (size + step - 1) / step * step;
}

} // namespace

uint64_t memory_budget(const Policy& policy) {
  return policy["limits.table_memory_mb"].count() << 20U;
}

uint32_t lanes_for(uint64_t cells) { return cells < 20000 ? 1 : core_count(); }

void for_each_column(uint64_t rows, const std::vector<uint32_t>& entry_counts,
                     const std::function<void(size_t)>& task) {
  std::vector<size_t> slots(entry_counts.size());
  std::iota(slots.begin(), slots.end(), 0);
  std::ranges::stable_sort(slots, std::greater(), [&](size_t slot) { return entry_counts[slot]; });
  parallel_for(
      slots.size(), [&](uint64_t index, uint32_t) { task(slots[index]); },
      lanes_for(rows * slots.size()));
}

SharedDescriptor try_scratch_file() {
  try {
    return std::make_shared<os::Descriptor>(os::scratch_file());
  } catch (const Error&) {
    // Most jobs never need it, and the others say so.
    return nullptr;
  }
}

NoScratchFile::NoScratchFile()
    : Error(Kind::failed, "the table is larger than limits.table_memory_mb, and the temporary "
                          "folder cannot be written; point TMPDIR at a folder that can") {}

Workspace::Workspace(const Policy& policy, const os::Descriptor* scratch)
    : budget_(std::min(memory_budget(policy), policy["limits.worker_memory_mb"].count() << 19U)),
      scratch_(scratch) {}

bool Workspace::has_room_for(size_t size) {
  if ((in_memory_ += size) <= budget_) {
    return true;
  }
  in_memory_ -= size;
  return false;
}

Workspace::Block Workspace::take(size_t size) {
  if (size < smallest_mapped) {
    // Few sizes, and not from calloc, so that the allocator's cache for each thread serves them.
    size = std::max(size, smallest_block);
    size = std::bit_ceil(size) < smallest_mapped ? std::bit_ceil(size) : size;
    return {new char[size](), size};
  }
  size = in_whole_pages(size);
  if (has_room_for(size)) {
    return {os::private_pages(size), size};
  }
  if (scratch_ == nullptr) {
    throw NoScratchFile();
  }
  const uint64_t offset = scratch_end_.fetch_add(size);
  return {os::file_pages(*scratch_, offset, size), size, offset};
}

// New pages cost more than the work done in them, so those that a block has are kept if they can
// be.
void Workspace::enlarge(Block& block, size_t used, size_t size) {
  const size_t paged =
      in_whole_pages(std::max(size, block.size + block.size / (block.size < huge_page ? 1 : 8)));
  if (block.size >= smallest_mapped && !block.offset &&
      (block.size >= huge_page) == (paged >= huge_page) && has_room_for(paged - block.size)) {
    block = {os::lengthen_pages(block.data, block.size, paged), paged};
    return;
  }
  const Block larger = take(std::max(size, 2 * block.size));
  std::copy_n(block.data, used, larger.data);
  give_back(std::exchange(block, larger));
}

void Workspace::give_back(const Block& block) {
  if (block.size < smallest_mapped) {
    delete[] block.data;
    return;
  }
  os::free_pages(block.data, block.size);
  if (block.offset) {
    os::discard_range(*scratch_, *block.offset, block.size);
  } else {
    in_memory_ -= block.size;
  }
}

} // namespace assay::tables
