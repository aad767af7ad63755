// A file that is one or more compressed streams, one after another.
#pragma once

#include <assay/container.hpp>

#include <span>

namespace assay::archive {

struct StreamFormat {
  std::string_view name;
  // The codes of its findings.
  std::string_view empty;
  std::string_view other_content;
  std::string_view truncated;
  std::string_view damaged;
  std::string_view trailing_bytes;
  std::string_view unsupported;
  std::string_view expansion_limit;
};

class StreamDecoder {
public:
  enum class State : uint8_t { running, finished, damaged, unsupported };

  virtual ~StreamDecoder() = default;

  // Gets ready for the stream at the start of `rest`. False if none starts there.
  virtual bool begin(std::string_view rest) = 0;
  // Drops what it has read from the front of `packed`, and what it has filled from that of `room`.
  virtual State decode(std::string_view& packed, std::span<char>& room) = 0;
  // How many bytes at the start of `rest`, which follows a stream, the format lets a reader skip.
  virtual size_t padding(std::string_view /*rest*/) const { return 0; }
};

// Whether `rest` starts with `magic`, or is cut off within it.
inline bool starts_like(std::string_view rest, std::string_view magic) {
  return magic.starts_with(rest.substr(0, magic.size()));
}

// Unpacks the call's bytes. False after a finding.
bool unpack_streams(const sdk::Call& call, const StreamFormat& format, StreamDecoder& decoder,
                    const sdk::Write& write);

// Such a file as a container of one nameless member.
template <typename Decoder, const StreamFormat& format>
void offer_streams(const sdk::Call& call, const sdk::OfferMember& offer) {
  offer("", [&](const sdk::Write& write) {
    Decoder decoder;
    return unpack_streams(call, format, decoder, write);
  });
}

} // namespace assay::archive
