// Reading a short number without a loop, as the count of its digits cannot be foreseen.
#pragma once

#include <assay/spelling.hpp>

namespace assay::tables {

// The digits of a text of up to 8 bytes that has no sign, no leading zero, and just this many
// decimals after `mark`. UINT64_MAX for any other text.
[[gnu::always_inline]] inline uint64_t short_digits(std::string_view text, uint32_t decimals,
                                                    char mark) {
  constexpr uint64_t ones = 0x0101010101010101;
  const size_t shortest = decimals == 0 ? 1 : decimals + 2;
  if (text.size() < shortest || text.size() > sizeof(uint64_t)) {
    return UINT64_MAX;
  }
  const size_t last = text.size() - 1;
  const auto byte = [&](size_t at) { return uint64_t{static_cast<uint8_t>(text[at])} << (8 * at); };
  const auto four = [&](size_t at) { return uint64_t{sdk::load<uint32_t>(&text[at])} << (8 * at); };
  uint64_t digits = last >= 3 ? four(0) | four(last - 3) : byte(0) | byte(last / 2) | byte(last);
  digits ^= ones * '0';
  auto odd =
      static_cast<uint64_t>((digits & 0xFFU) == 0) & static_cast<uint64_t>(text.size() > shortest);
  digits <<= 8 * (sizeof digits - text.size());
  if (decimals > 0) {
    const uint32_t mark_shift = 8 * (7 - decimals);
    const uint64_t whole = (uint64_t{1} << mark_shift) - 1;
    odd |= (digits >> mark_shift & 0xFFU) ^ static_cast<uint8_t>(mark ^ '0');
    digits = (digits & ~whole << 8U) | (digits & whole) << 8U;
  }
  odd |= (digits | (digits + ones * 6)) & ones * 0xF0;
  digits = (digits * 10 + (digits >> 8U)) & 0x00FF00FF00FF00FF;
  digits = (digits * 100 + (digits >> 16U)) & 0x0000FFFF0000FFFF;
  digits = (digits * 10000 + (digits >> 32U)) & 0xFFFFFFFF;
  return odd == 0 ? digits : UINT64_MAX;
}

} // namespace assay::tables
