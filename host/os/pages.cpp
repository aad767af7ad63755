#include "os/pages.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <new>

namespace assay::os {

char* private_pages(size_t size) {
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) {
    throw std::bad_alloc();
  }
  madvise(pages, size, MADV_HUGEPAGE);
  return static_cast<char*>(pages);
}

char* file_pages(const Descriptor& file, uint64_t offset, size_t size) {
  errno = posix_fallocate(file.number(), static_cast<off_t>(offset), static_cast<off_t>(size));
  void* pages = errno != 0 ? MAP_FAILED
                           : mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.number(),
                                  static_cast<off_t>(offset));
  if (pages == MAP_FAILED) {
    fail_on("a scratch file in the temporary folder (TMPDIR)");
  }
  return static_cast<char*>(pages);
}

char* lengthen_pages(char* pages, size_t size, size_t new_size) {
  void* moved = mremap(pages, size, new_size, MREMAP_MAYMOVE);
  if (moved == MAP_FAILED) {
    throw std::bad_alloc();
  }
  return static_cast<char*>(moved);
}

void free_pages(char* pages, size_t size) { munmap(pages, size); }

void discard_range(const Descriptor& file, uint64_t offset, size_t size) {
  fallocate(file.number(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
            static_cast<off_t>(size));
}

void write_at(const Descriptor& file, uint64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t done =
        pwrite(file.number(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (done >= 0) {
      bytes.remove_prefix(done);
      offset += done;
    } else if (errno != EINTR) {
      fail_on("shared memory or a scratch file in the temporary folder (TMPDIR)");
    }
  }
}

} // namespace assay::os
