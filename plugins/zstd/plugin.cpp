#include "archive/settings.hpp"
#include "archive/streams.hpp"

#include <zstd.h>
#include <zstd_errors.h>

#include <memory>

namespace assay {
namespace {

constexpr archive::StreamFormat format{.name = "zstd",
                                       .empty = "zstd.empty",
                                       .other_content = "zstd.not-zstd",
                                       .truncated = "zstd.truncated",
                                       .damaged = "zstd.data",
                                       .trailing_bytes = "zstd.trailing-bytes",
                                       .unsupported = "zstd.unsupported",
                                       .expansion_limit = "zstd.expansion-limit"};

class Decoder final : public archive::StreamDecoder {
public:
  Decoder() {
    if (context_ == nullptr) {
      throw std::bad_alloc();
    }
    // For zstd --long. The worker's cap on memory still holds.
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }

  bool begin(std::string_view rest) override {
    const bool is_skippable =
        (rest[0] & 0xF0) == 0x50 && archive::starts_like(rest.substr(1), "\x2A\x4D\x18");
    return is_skippable || archive::starts_like(rest, "\x28\xB5\x2F\xFD");
  }

  State decode(std::string_view& packed, std::span<char>& room) override {
    ZSTD_inBuffer in{packed.data(), packed.size(), 0};
    ZSTD_outBuffer out{room.data(), room.size(), 0};
    const size_t result = ZSTD_decompressStream(context_.get(), &out, &in);
    packed.remove_prefix(in.pos);
    room = room.subspan(out.pos);
    switch (ZSTD_getErrorCode(result)) {
    case ZSTD_error_no_error:
      return result == 0 ? State::finished : State::running;
    case ZSTD_error_memory_allocation:
    case ZSTD_error_dictionary_wrong:
    case ZSTD_error_frameParameter_windowTooLarge:
      return State::unsupported;
    default:
      return State::damaged;
    }
  }

private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

constexpr auto visit = archive::offer_streams<Decoder, format>;

} // namespace
} // namespace assay

ASSAY_MANIFEST(R"(
name = "zstd"
description = "Checks and unpacks zstd files"
codes = ["zstd.data", "zstd.empty", "zstd.expansion-limit", "zstd.not-zstd",
         "zstd.trailing-bytes", "zstd.truncated", "zstd.unsupported"]

[formats.zstd]
extensions = [".zst", ".zstd"]
layer_extensions = [".zst", ".zstd"]
signatures = ["28b52ffd"]
offers = ["validator", "container"]
proves = "Every frame unpacks, and matches its checksum if it has one."
advice = "Download or restore the file again; zstd -dc still gives the data before the damage."
)" ASSAY_EXPANSION_SETTINGS);

ASSAY_OFFERS(assay::sdk::validator<assay::sdk::unpack_all<assay::visit>>("zstd"),
             assay::sdk::container<assay::visit>("zstd"))
