#include "archive/inflater.hpp"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <vector>

namespace assay::archive {
namespace {

constexpr uint64_t input_piece = uint64_t{1} << 20U;
// ISA-L counts in 32 bits.
constexpr size_t output_piece = size_t{1} << 30U;

} // namespace

uint32_t extend_crc(uint32_t crc, std::string_view bytes) {
  return crc32_gzip_refl(crc, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

std::span<char> scratch_buffer() {
  thread_local std::vector<char> buffer(size_t{512} << 10U);
  return buffer;
}

Inflater::Inflater(const sdk::Call& call, std::string_view packed)
    : call_(call), packed_(packed), stream_(std::make_unique_for_overwrite<inflate_state>()) {
  isal_inflate_init(stream_.get());
}

Inflater::~Inflater() = default;

uint64_t Inflater::consumed() const {
  return fed_ - stream_->avail_in - std::max(stream_->read_in_length, 0) / 8;
}

size_t Inflater::read(std::span<char> buffer) {
  size_t filled = 0;
  while (state_ == State::running && filled < buffer.size()) {
    if (stream_->avail_in == 0) {
      stream_->next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(packed_.data() + fed_));
      stream_->avail_in = std::min(input_piece, packed_.size() - fed_);
      fed_ += stream_->avail_in;
    }
    const size_t room = std::min(output_piece, buffer.size() - filled);
    stream_->next_out = reinterpret_cast<uint8_t*>(buffer.data() + filled);
    stream_->avail_out = room;
    const int status = isal_inflate(stream_.get());
    filled += room - stream_->avail_out;

    if (status != ISAL_DECOMP_OK) {
      state_ = State::damaged;
    } else if (stream_->block_state == ISAL_BLOCK_FINISH) {
      state_ = State::finished;
    } else if (stream_->avail_out == room && stream_->avail_in == 0 && fed_ == packed_.size()) {
      state_ = State::cut_short;
    }

    const uint64_t used = fed_ - stream_->avail_in;
    if (state_ != State::running || used - released_ >= input_piece) {
      const uint64_t start = packed_.data() - call_.bytes().data();
      call_.progress(start + released_, start + used);
      released_ = used;
    } else {
      call_.heartbeat();
    }
  }
  return filled;
}

} // namespace assay::archive
