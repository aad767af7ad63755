#pragma once

#include <string_view>

namespace assay::os {

// A copy that crashes the process if it is written to, or read past its end.
class FencedBytes {
public:
  // The copy is `bytes` followed by `tail`.
  FencedBytes(std::string_view bytes, std::string_view tail);
  FencedBytes(const FencedBytes&) = delete;
  FencedBytes& operator=(const FencedBytes&) = delete;
  ~FencedBytes();

  const char* data() const { return data_; }

private:
  char* region_;
  size_t region_size_;
  char* data_;
};

} // namespace assay::os
