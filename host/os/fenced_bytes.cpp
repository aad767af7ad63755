#include "os/fenced_bytes.hpp"

#include "os/file.hpp"

#include <sys/mman.h>
#include <unistd.h>

namespace assay::os {

FencedBytes::FencedBytes(std::string_view bytes, std::string_view tail) {
  const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  const size_t size = bytes.size() + tail.size();
  const size_t readable = (size + page - 1) / page * page;
  region_size_ = readable + page;
  region_ = static_cast<char*>(
      mmap(nullptr, region_size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  if (region_ == MAP_FAILED) {
    fail_on("copying an input");
  }
  data_ = region_ + readable - size;
  tail.copy(data_ + bytes.copy(data_, bytes.size()), tail.size());
  if (mprotect(region_, readable, PROT_READ) != 0 ||
      mprotect(region_ + readable, page, PROT_NONE) != 0) {
    munmap(region_, region_size_);
    fail_on("fencing an input");
  }
}

FencedBytes::~FencedBytes() { munmap(region_, region_size_); }

} // namespace assay::os
