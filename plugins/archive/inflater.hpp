#pragma once

#include <assay/plugin.hpp>

#include <memory>
#include <span>

struct inflate_state;

namespace assay::archive {

// Extends the CRC-32 of ZIP and gzip, which starts at 0.
uint32_t extend_crc(uint32_t crc, std::string_view bytes);

// This thread's buffer for output that is only counted. It fits the processor's cache.
std::span<char> scratch_buffer();

// Unpacks one raw deflate stream in pieces, and tells the host of its progress.
class Inflater {
public:
  enum class State { running, finished, cut_short, damaged };

  // `packed` is part of the call's bytes, and may go on past the end of the stream.
  Inflater(const sdk::Call& call, std::string_view packed);
  ~Inflater();

  // Fills `buffer` unless the stream stops first, and returns the size filled.
  size_t read(std::span<char> buffer);

  State state() const { return state_; }
  // How many packed bytes have been used; exact once finished.
  uint64_t consumed() const;

private:
  const sdk::Call& call_;
  std::string_view packed_;
  std::unique_ptr<inflate_state> stream_;
  State state_ = State::running;
  uint64_t fed_ = 0;
  uint64_t released_ = 0;
};

} // namespace assay::archive
