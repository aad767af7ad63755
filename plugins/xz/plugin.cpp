#include "archive/settings.hpp"
#include "archive/streams.hpp"

#include <lzma.h>

namespace assay {
namespace {

constexpr archive::StreamFormat format{.name = "xz",
                                       .empty = "xz.empty",
                                       .other_content = "xz.not-xz",
                                       .truncated = "xz.truncated",
                                       .damaged = "xz.data",
                                       .trailing_bytes = "xz.trailing-bytes",
                                       .unsupported = "xz.unsupported",
                                       .expansion_limit = "xz.expansion-limit"};

class Decoder final : public archive::StreamDecoder {
public:
  ~Decoder() override { lzma_end(&stream_); }

  bool begin(std::string_view rest) override {
    if (lzma_stream_decoder(&stream_, UINT64_MAX, LZMA_TELL_UNSUPPORTED_CHECK) != LZMA_OK) {
      throw std::bad_alloc();
    }
    return archive::starts_like(rest, "\3757zXZ");
  }

  State decode(std::string_view& packed, std::span<char>& room) override {
    stream_.next_in = reinterpret_cast<const uint8_t*>(packed.data());
    stream_.avail_in = packed.size();
    stream_.next_out = reinterpret_cast<uint8_t*>(room.data());
    stream_.avail_out = room.size();
    const lzma_ret result = lzma_code(&stream_, LZMA_RUN);
    packed.remove_prefix(packed.size() - stream_.avail_in);
    room = room.last(stream_.avail_out);
    switch (result) {
    case LZMA_OK:
    case LZMA_BUF_ERROR:
      return State::running;
    case LZMA_STREAM_END:
      return State::finished;
    case LZMA_MEM_ERROR:
    case LZMA_OPTIONS_ERROR:
    case LZMA_UNSUPPORTED_CHECK:
      return State::unsupported;
    default:
      return State::damaged;
    }
  }

  // Zeros, four at a time.
  size_t padding(std::string_view rest) const override {
    return std::min(rest.find_first_not_of('\0'), rest.size()) / 4 * 4;
  }

private:
  lzma_stream stream_{};
};

constexpr auto visit = archive::offer_streams<Decoder, format>;

} // namespace
} // namespace assay

ASSAY_MANIFEST(R"(
name = "xz"
description = "Checks and unpacks xz files"
codes = ["xz.data", "xz.empty", "xz.expansion-limit", "xz.not-xz",
         "xz.trailing-bytes", "xz.truncated", "xz.unsupported"]

[formats.xz]
extensions = [".xz"]
layer_extensions = [".xz"]
signatures = ["fd377a585a00"]
offers = ["validator", "container"]
proves = "Every stream unpacks, and matches its index and its checksum if it has one."
advice = "Download or restore the file again; xz -dc still gives the data before the damage."
)" ASSAY_EXPANSION_SETTINGS);

ASSAY_OFFERS(assay::sdk::validator<assay::sdk::unpack_all<assay::visit>>("xz"),
             assay::sdk::container<assay::visit>("xz"))
