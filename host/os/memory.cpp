#include "os/memory.hpp"

#include "os/system.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace assay::os {
namespace {

size_t page_size() {
  static const auto size = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  return size;
}

} // namespace

Mapping::Mapping(const Descriptor& file, size_t size, Use use) {
  // Reading past a file's last page is a fault, so the file goes over a larger blank region.
  void* region = mmap(nullptr, size + page_size(), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (region == MAP_FAILED) {
    fail_on("mapping a file");
  }
  const int protection = use == Use::read ? PROT_READ : PROT_READ | PROT_WRITE;
  const int sharing = use == Use::read ? MAP_PRIVATE : MAP_SHARED;
  if (size > 0 &&
      mmap(region, size, protection, sharing | MAP_FIXED, file.number(), 0) == MAP_FAILED) {
    munmap(region, size + page_size());
    fail_on("mapping a file");
  }
  if (use == Use::share_writes) {
    // A fork runs code that must not be able to write to other processes' memory.
    madvise(region, size, MADV_DONTFORK);
  }
  data_ = static_cast<char*>(region);
  size_ = size;
}

Mapping::~Mapping() {
  if (data_ != nullptr) {
    munmap(data_, size_ + page_size());
  }
}

void Mapping::release(size_t begin, size_t end) const {
  // One fault can map a whole stride of addresses, and so bring back pages that went before. Hence
  // only whole strides go, each twice: another thread may have been at work in it the first time.
  constexpr size_t stride = size_t{2} << 20U;
  const auto stride_start = [&](size_t offset) {
    return offset - std::min(offset, reinterpret_cast<uintptr_t>(data_ + offset) % stride);
  };
  begin = stride_start(std::min(begin, size_));
  end = end < size_ ? stride_start(end) : size_;
  if (begin < end) {
    begin -= std::min(begin, stride);
    madvise(data_ + begin, end - begin, MADV_DONTNEED);
  }
}

Descriptor memory_file(size_t size) {
  Descriptor file(memfd_create("assay", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (!file || (size > 0 && ftruncate(file.number(), static_cast<off_t>(size)) != 0)) {
    fail_on("making shared memory");
  }
  return file;
}

Descriptor scratch_file() {
  std::string path = environment("TMPDIR").value_or("/tmp") + "/assay-XXXXXX";
  Descriptor file(mkostemp(path.data(), O_CLOEXEC));
  if (!file || unlink(path.c_str()) != 0) {
    fail_on(path);
  }
  return file;
}

void seal(const Descriptor& file) {
  if (fcntl(file.number(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE) != 0) {
    fail_on("sealing shared memory");
  }
}

} // namespace assay::os
