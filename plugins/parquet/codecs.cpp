#include "parquet/codecs.hpp"

#include "parquet/corruption.hpp"

#include <assay/spelling.hpp>
#include <brotli/decode.h>
#include <fmt/core.h>
#include <libdeflate.h>
#include <lz4.h>
#include <snappy.h>
#include <zstd.h>

#include <memory>

namespace assay::parquet {
namespace {

bool unpack_snappy(std::string_view packed, std::span<char> out) {
  size_t size = 0;
  return snappy::GetUncompressedLength(packed.data(), packed.size(), &size) && size == out.size() &&
         snappy::RawUncompress(packed.data(), packed.size(), out.data());
}

// There may be several members.
bool unpack_gzip(std::string_view packed, std::span<char> out) {
  thread_local const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)>
      inflater(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  while (!packed.empty()) {
    size_t taken = 0;
    size_t given = 0;
    if (libdeflate_gzip_decompress_ex(inflater.get(), packed.data(), packed.size(), out.data(),
                                      out.size(), &taken, &given) != LIBDEFLATE_SUCCESS) {
      return false;
    }
    packed.remove_prefix(taken);
    out = out.subspan(given);
  }
  return out.empty();
}

bool unpack_brotli(std::string_view packed, std::span<char> out) {
  size_t size = out.size();
  return BrotliDecoderDecompress(packed.size(), reinterpret_cast<const uint8_t*>(packed.data()),
                                 &size, reinterpret_cast<uint8_t*>(out.data())) ==
             BROTLI_DECODER_RESULT_SUCCESS &&
         size == out.size();
}

bool unpack_zstd(std::string_view packed, std::span<char> out) {
  thread_local const std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(),
                                                                                ZSTD_freeDCtx);
  return ZSTD_decompressDCtx(context.get(), out.data(), out.size(), packed.data(), packed.size()) ==
         out.size();
}

bool unpack_lz4(std::string_view packed, std::span<char> out) {
  return LZ4_decompress_safe(packed.data(), out.data(), static_cast<int>(packed.size()),
                             static_cast<int>(out.size())) == std::ssize(out);
}

// Blocks, each after its two sizes in big-endian order.
bool unpack_hadoop_lz4(std::string_view packed, std::span<char> out) {
  while (packed.size() >= 8) {
    const size_t given = __builtin_bswap32(sdk::load<uint32_t>(packed.data()));
    const size_t taken = __builtin_bswap32(sdk::load<uint32_t>(packed.data() + 4));
    if (given > out.size() || taken > packed.size() - 8 ||
        !unpack_lz4(packed.substr(8, taken), out.first(given))) {
      return false;
    }
    packed.remove_prefix(8 + taken);
    out = out.subspan(given);
  }
  return packed.empty() && out.empty();
}

bool unpacks(Codec codec, std::string_view packed, std::span<char> out) {
  switch (codec) {
  case Codec::snappy:
    return unpack_snappy(packed, out);
  case Codec::gzip:
    return unpack_gzip(packed, out);
  case Codec::brotli:
    return unpack_brotli(packed, out);
  case Codec::zstd:
    return unpack_zstd(packed, out);
  case Codec::lz4_raw:
    return unpack_lz4(packed, out);
  case Codec::lz4: // Java's and C++'s writers meant different things by it
    return unpack_hadoop_lz4(packed, out) || unpack_lz4(packed, out);
  default:
    unsupported(fmt::format("the column is compressed with {}, which Assay cannot unpack",
                            codec == Codec::lzo ? "LZO" : "an unknown codec"));
  }
}

} // namespace

void unpack(Codec codec, std::string_view packed, std::span<char> out) {
  require(out.empty() || unpacks(codec, packed, out), "parquet.compression",
          "the page does not unpack to its stated size");
}

uint32_t checksum(std::string_view page) { return libdeflate_crc32(0, page.data(), page.size()); }

} // namespace assay::parquet
