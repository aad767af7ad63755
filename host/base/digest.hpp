#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace assay {

// A quick hash for noticing change. It is no proof against someone who chooses the input.
uint64_t quick_hash(std::string_view bytes, uint64_t seed = 0);

// `quick_hash` of a series of texts.
class Digest {
public:
  Digest& add(std::string_view text) {
    state_ = quick_hash(text, state_);
    return *this;
  }
  std::string hex() const;

private:
  uint64_t state_ = 0;
};

} // namespace assay
