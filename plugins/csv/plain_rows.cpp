#include "csv/plain_rows.hpp"

#include <hwy/detect_compiler_arch.h>

#include <cstring>

#if HWY_ARCH_X86
// The targets beyond AVX3 have the bits below its own.
#define HWY_DISABLED_TARGETS (HWY_SSE4 | (HWY_AVX3 - 1))
#else
#define HWY_COMPILE_ONLY_STATIC
#endif
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "csv/plain_rows.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace assay::csv::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
constexpr size_t block_size = 64;
constexpr uint64_t last_bit = uint64_t{1} << 63U;
// The processor does not fetch ahead across pages by itself.
constexpr size_t prefetch_distance = 4096;

// One bit for each byte of a block that equals `wanted`.
HWY_INLINE uint64_t bits_of(const char* block, char wanted) {
  const hn::CappedTag<uint8_t, block_size> tag;
  uint64_t bits = 0;
#pragma GCC unroll 4
  for (size_t offset = 0; offset < block_size; offset += hn::Lanes(tag)) {
    const auto bytes = hn::LoadU(tag, reinterpret_cast<const uint8_t*>(block) + offset);
    uint64_t part = 0;
    hn::StoreMaskBits(tag, hn::Eq(bytes, hn::Set(tag, static_cast<uint8_t>(wanted))),
                      reinterpret_cast<uint8_t*>(&part));
    bits |= part << offset;
  }
  return bits;
}

// Bit n is the parity of bits 0 to n.
HWY_INLINE uint64_t running_parity(uint64_t bits) {
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
  const hn::Full128<uint64_t> tag;
  return hn::GetLane(hn::CLMulLower(hn::Set(tag, bits), hn::Set(tag, ~uint64_t{0})));
#else
#pragma GCC unroll 6
  for (unsigned shift = 1; shift < block_size; shift *= 2) {
    bits ^= bits << shift;
  }
  return bits;
#endif
}

// Marks each byte that follows a marked one, across blocks.
HWY_INLINE uint64_t after(uint64_t bits, uint64_t& carry) {
  const uint64_t shifted = bits << 1U | carry;
  carry = bits >> 63U;
  return shifted;
}

// Writes in fixed groups, past the last bit if need be: a loop over the bits would mispredict.
HWY_INLINE void write_places(uint64_t bits, uint32_t base, uint32_t* places) {
#if HWY_TARGET == HWY_AVX3
  const hn::ScalableTag<uint32_t> tag;
#pragma GCC unroll 4
  for (uint32_t offset = 0; offset < block_size; offset += hn::Lanes(tag)) {
    const auto group = static_cast<uint16_t>(bits >> offset);
    const auto all = hn::Add(hn::Iota(tag, offset), hn::Set(tag, base));
    // Not hn::Compress, whose zeroing form makes each group wait for the last on AMD's processors.
    _mm512_storeu_si512(places, _mm512_mask_compress_epi32(all.raw, group, all.raw));
    places += hwy::PopCount(group);
  }
#else
  do {
#pragma GCC unroll 12
    for (size_t index = 0; index < 12; ++index) {
      *places++ = base + static_cast<uint32_t>(__builtin_ctzll(bits | last_bit));
      bits &= bits - 1;
    }
  } while (bits != 0);
#endif
}

template <bool WritesEnds> HWY_INLINE PlainRun scan_blocks(const PlainScan scan) {
  size_t rows = 0;
  size_t last_end = 0;
  size_t cells = 0;    // that ended in earlier blocks
  uint64_t inside = 0; // all ones if the last block ended between quotes
  uint64_t return_carry = 0;
  uint64_t closing_carry = 0;
  uint64_t may_open_carry = 1;
  uint64_t separator_carry = 1;
  uint64_t space_carry = 0;
  uint64_t padding = 0;
  uint64_t escapes = 0;
  uint64_t odd = 0;
  for (size_t offset = scan.begin; offset < scan.limit && odd == 0; offset += block_size) {
    const char* block = scan.bytes.data() + offset;
    __builtin_prefetch(block + prefetch_distance);
    const uint64_t quotes = bits_of(block, scan.dialect.quote);
    const uint64_t quoted = running_parity(quotes) ^ inside;
    inside = 0 - (quoted >> 63U);
    const uint64_t delimiters = bits_of(block, scan.dialect.delimiter) & ~quoted;
    const uint64_t all_returns = bits_of(block, '\r');
    const uint64_t all_feeds = bits_of(block, '\n');
    const uint64_t returns = all_returns & ~quoted;
    const uint64_t feeds = all_feeds & ~quoted;
    const uint64_t separators = delimiters | returns | feeds;
    const uint64_t opening = quotes & quoted;
    const uint64_t closing = quotes & ~quoted;

    const uint64_t after_closing = after(closing, closing_carry);

    odd = (opening & ~after(separators | closing, may_open_carry)) |
          (after_closing & ~(separators | opening));
    if (!WritesEnds && scan.single_lines) {
      odd |= (all_returns | all_feeds) & quoted;
    }
    if (scan.dialect.backslash_escapes) {
      odd |= (bits_of(block, '\\') & quoted) | (after_closing & opening);
    }
    if (scan.limit - offset < block_size) {
      odd |= uint64_t{1} << (scan.limit - offset);
    }
    const uint64_t before_odd = (odd - 1) & ~odd;
    uint64_t line_ends = (returns | (feeds & ~after(returns, return_carry))) & before_odd;
    const uint64_t cell_ends = (delimiters & before_odd) | line_ends;
    if constexpr (WritesEnds) {
      write_places(cell_ends, static_cast<uint32_t>(offset - scan.begin), scan.cell_ends + cells);
      const uint64_t spaces = (bits_of(block, ' ') | bits_of(block, '\t')) & ~delimiters;
      padding |=
          (spaces & after(separators, separator_carry)) | (separators & after(spaces, space_carry));
      escapes |= after_closing & opening;
    }
    // Runs once even with no line end, as whether a block has one cannot be predicted.
    do {
      const uint64_t has_end = 0 - static_cast<uint64_t>(line_ends != 0);
      const size_t ended = cells + hwy::PopCount(cell_ends & (line_ends ^ (line_ends - 1)));
      if (((ended ^ (rows + 1) * scan.width) & has_end) != 0) {
        odd = 1;
        break;
      }
      rows += has_end & 1U;
      last_end ^= (last_end ^ (offset + __builtin_ctzll(line_ends | last_bit))) & has_end;
      line_ends &= line_ends - 1;
    } while (line_ends != 0);
    cells += hwy::PopCount(cell_ends);
  }
  return {rows, rows == 0 ? scan.begin : next_line(scan.bytes, last_end), padding != 0,
          escapes != 0};
}

PlainRun scan_plain(const PlainScan& scan) {
  return scan.cell_ends == nullptr ? scan_blocks<false>(scan) : scan_blocks<true>(scan);
}

} // namespace assay::csv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::csv {

PlainScanner choose_plain_scanner(uint64_t max_vector_bits) {
  if (max_vector_bits < 128) {
    return [](const PlainScan& scan) { return PlainRun{0, scan.begin}; };
  }
#if HWY_ARCH_X86
  // A virtual machine can offer AVX2 and hide the carry-less multiplication.
  [[maybe_unused]] const bool has_avx2 =
      __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
      __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("pclmul");
#endif
#if HWY_TARGETS & HWY_AVX3
  if (max_vector_bits >= 512 && has_avx2 && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq")) {
    return N_AVX3::scan_plain;
  }
#endif
#if HWY_TARGETS & HWY_AVX2
  if (max_vector_bits >= 256 && has_avx2) {
    return N_AVX2::scan_plain;
  }
#endif
#if HWY_TARGETS & HWY_SSSE3
  if (__builtin_cpu_supports("ssse3")) {
    return N_SSSE3::scan_plain;
  }
#endif
  return HWY_STATIC_DISPATCH(scan_plain);
}

} // namespace assay::csv
#endif
