// The encodings of whole numbers. All throw Corruption, and may load 16 bytes past the end of
// theirs.
#pragma once

#include "parquet/corruption.hpp"

#include <assay/spelling.hpp>

#include <algorithm>

namespace assay::parquet {

inline std::string_view take(std::string_view& bytes, uint64_t size) {
  require_data(size <= bytes.size());
  const std::string_view taken = bytes.substr(0, size);
  bytes.remove_prefix(size);
  return taken;
}

// Bytes that follow their size.
inline std::string_view take_sized(std::string_view& bytes) {
  return take(bytes, sdk::load<uint32_t>(take(bytes, 4).data()));
}

inline uint64_t take_varint(std::string_view& bytes) {
  uint64_t number = 0;
  for (unsigned shift = 0;; shift += 7) {
    require_data(shift < 64);
    const auto byte = static_cast<uint8_t>(take(bytes, 1)[0]);
    number |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) {
      return number;
    }
  }
}

// Runs of one value, and groups of eight packed ones, of up to 32 bits each.
class RleReader {
public:
  RleReader() = default;
  RleReader(std::string_view bytes, unsigned width) : rest_(bytes), width_(width) {
    require_data(width <= 32);
  }

  template <typename Number> void read(Number* __restrict out, size_t count) {
    const uint64_t mask = (uint64_t{1} << width_) - 1;
    const uint64_t width = width_;
    while (count > 0) {
      while (left_ == 0) {
        start_run();
      }
      const size_t taken = std::min<uint64_t>(count, left_);
      if (const char* const packed = packed_; packed == nullptr) {
        std::fill_n(out, taken, static_cast<Number>(repeated_));
      } else {
        for (uint64_t at = 0, bit = bit_; at < taken; ++at, bit += width) {
          out[at] = static_cast<Number>(sdk::load<uint64_t>(packed + bit / 8) >> (bit % 8) & mask);
        }
        bit_ += taken * width;
      }
      out += taken;
      count -= taken;
      left_ -= taken;
    }
  }

private:
  void start_run() {
    const uint64_t header = take_varint(rest_);
    require_data(header <= UINT32_MAX);
    left_ = header / 2;
    if (header % 2 == 0) {
      packed_ = nullptr;
      const std::string_view bytes = take(rest_, (width_ + 7) / 8);
      repeated_ = 0;
      std::memcpy(&repeated_, bytes.data(), bytes.size());
      require_data(repeated_ >> width_ == 0);
      return;
    }
    // Some writers cut the last group short.
    const std::string_view bytes = take(rest_, std::min<uint64_t>(left_ * width_, rest_.size()));
    packed_ = bytes.data();
    bit_ = 0;
    left_ = width_ == 0 ? left_ * 8 : bytes.size() * 8 / width_;
  }

  std::string_view rest_;
  unsigned width_ = 0;
  uint64_t left_ = 0;
  uint64_t repeated_ = 0;
  const char* packed_ = nullptr;
  uint64_t bit_ = 0;
};

// DELTA_BINARY_PACKED. Sums wrap, as the format says.
class DeltaReader {
public:
  explicit DeltaReader(std::string_view bytes) : rest_(bytes) {
    const uint64_t block_size = take_varint(rest_);
    miniblocks_ = take_varint(rest_);
    require_data(block_size <= UINT32_MAX && miniblocks_ > 0 && miniblocks_ <= block_size);
    miniblock_size_ = block_size / miniblocks_;
    require_data(block_size % miniblocks_ == 0 && miniblock_size_ % 8 == 0);
    const uint64_t count = take_varint(rest_);
    value_ = take_zigzag();
    // The first value is as a miniblock of one step of 0.
    left_in_miniblock_ = std::min<uint64_t>(count, 1);
    left_after_ = count - left_in_miniblock_;
    packed_ = rest_.data();
  }

  uint64_t next() {
    if (left_in_miniblock_ == 0) {
      start_miniblock();
    }
    --left_in_miniblock_;
    const auto bits = sdk::load<sdk::Unsigned128>(packed_ + bit_ / 8) >> (bit_ % 8);
    bit_ += width_;
    return value_ += least_step_ + (static_cast<uint64_t>(bits) & mask_);
  }

  // The bytes after the last value.
  std::string_view rest() const {
    DeltaReader ahead = *this;
    while (ahead.left_after_ > 0) {
      ahead.start_miniblock();
    }
    return ahead.rest_;
  }

private:
  uint64_t take_zigzag() {
    const uint64_t number = take_varint(rest_);
    return (number >> 1U) ^ (0 - (number & 1U));
  }

  void start_miniblock() {
    require_data(left_after_ > 0);
    if (widths_.empty()) {
      least_step_ = take_zigzag();
      widths_ = take(rest_, miniblocks_);
    }
    width_ = static_cast<uint8_t>(take(widths_, 1)[0]);
    left_in_miniblock_ = std::min(left_after_, miniblock_size_);
    left_after_ -= left_in_miniblock_;
    require_data(width_ <= 64 && left_in_miniblock_ * width_ <= rest_.size() * 8);
    mask_ = width_ == 64 ? UINT64_MAX : (uint64_t{1} << width_) - 1;
    packed_ = take(rest_, std::min<uint64_t>(miniblock_size_ * width_ / 8, rest_.size())).data();
    bit_ = 0;
  }

  std::string_view rest_;
  std::string_view widths_;
  uint64_t miniblocks_ = 0;
  uint64_t miniblock_size_ = 0;
  uint64_t left_in_miniblock_ = 0;
  uint64_t left_after_ = 0;
  uint64_t value_ = 0;
  uint64_t least_step_ = 0;
  uint64_t width_ = 0;
  uint64_t mask_ = 0;
  const char* packed_ = nullptr;
  uint64_t bit_ = 0;
};

} // namespace assay::parquet
