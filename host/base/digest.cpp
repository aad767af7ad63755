#include "base/digest.hpp"

#include <fmt/core.h>
#include <xxhash.h>

namespace assay {

uint64_t quick_hash(std::string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::string Digest::hex() const { return fmt::format("{:016x}", state_); }

} // namespace assay
