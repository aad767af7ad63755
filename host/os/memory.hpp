// Files as memory, and memory as files.
#pragma once

#include "os/file.hpp"

namespace assay::os {

// A file mapped into memory, followed by at least a page of readable bytes.
class Mapping {
public:
  enum class Use { read, share_writes };

  Mapping() = default;
  Mapping(const Descriptor& file, size_t size, Use use = Use::read);
  Mapping(Mapping&& other) noexcept { *this = std::move(other); }
  Mapping& operator=(Mapping&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Mapping();

  char* data() const { return data_; }
  std::string_view bytes() const { return {data_, size_}; }
  // Lets the system drop these pages; they load again if read.
  void release(size_t begin, size_t end) const;

private:
  char* data_ = nullptr;
  size_t size_ = 0;
};

// A file with no name that lives in memory and can be passed between processes.
Descriptor memory_file(size_t size = 0);
// A file with no name in the temporary folder, for what may not fit in memory.
Descriptor scratch_file();
// From now on no process can change it.
void seal(const Descriptor& file);

} // namespace assay::os
