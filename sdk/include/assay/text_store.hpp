#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace assay::sdk {

// Holds copies of decoded text at fixed addresses while a batch is being filled.
class TextStore {
public:
  std::string_view keep(std::string_view value) {
    if (blocks_.empty() || blocks_.back().capacity() - blocks_.back().size() < value.size()) {
      blocks_.emplace_back().reserve(value.size() > block_size ? value.size() : block_size);
    }
    std::string& block = blocks_.back();
    block.append(value);
    return std::string_view(block).substr(block.size() - value.size());
  }

  void clear() {
    if (!blocks_.empty()) {
      blocks_.resize(1);
      blocks_.front().clear();
    }
  }

private:
  static constexpr size_t block_size = 16384;

  std::vector<std::string> blocks_;
};

} // namespace assay::sdk
