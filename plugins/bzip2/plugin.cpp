#include "archive/settings.hpp"
#include "archive/streams.hpp"

#include <bzlib.h>

namespace assay {
namespace {

constexpr archive::StreamFormat format{.name = "bzip2",
                                       .empty = "bzip2.empty",
                                       .other_content = "bzip2.not-bzip2",
                                       .truncated = "bzip2.truncated",
                                       .damaged = "bzip2.data",
                                       .trailing_bytes = "bzip2.trailing-bytes",
                                       .unsupported = {},
                                       .expansion_limit = "bzip2.expansion-limit"};

class Decoder final : public archive::StreamDecoder {
public:
  ~Decoder() override { BZ2_bzDecompressEnd(&stream_); }

  bool begin(std::string_view rest) override {
    BZ2_bzDecompressEnd(&stream_);
    if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) {
      throw std::bad_alloc();
    }
    return archive::starts_like(rest, "BZh");
  }

  State decode(std::string_view& packed, std::span<char>& room) override {
    stream_.next_in = const_cast<char*>(packed.data());
    stream_.avail_in = packed.size();
    stream_.next_out = room.data();
    stream_.avail_out = room.size();
    const int result = BZ2_bzDecompress(&stream_);
    packed.remove_prefix(packed.size() - stream_.avail_in);
    room = room.last(stream_.avail_out);
    switch (result) {
    case BZ_OK:
      return State::running;
    case BZ_STREAM_END:
      return State::finished;
    case BZ_MEM_ERROR:
      throw std::bad_alloc();
    default:
      return State::damaged;
    }
  }

private:
  bz_stream stream_{};
};

constexpr auto visit = archive::offer_streams<Decoder, format>;

} // namespace
} // namespace assay

ASSAY_MANIFEST(R"(
name = "bzip2"
description = "Checks and unpacks bzip2 files"
codes = ["bzip2.data", "bzip2.empty", "bzip2.expansion-limit", "bzip2.not-bzip2",
         "bzip2.trailing-bytes", "bzip2.truncated"]

[formats.bzip2]
extensions = [".bz2"]
layer_extensions = [".bz2"]
signatures = ["425a6839314159265359"]
offers = ["validator", "container"]
proves = "Every block and stream unpacks to its stored CRC-32."
advice = "Download or restore the file again; bzip2 -dc still gives the data before the damage."
)" ASSAY_EXPANSION_SETTINGS);

ASSAY_OFFERS(assay::sdk::validator<assay::sdk::unpack_all<assay::visit>>("bzip2"),
             assay::sdk::container<assay::visit>("bzip2"))
