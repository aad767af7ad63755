// Sixteen bytes at a time, with the instructions that every processor of the architecture has.
#pragma once

#include <hwy/base.h>

#define HWY_COMPILE_ONLY_STATIC
// Without Highway's target attributes, its functions can be inlined into ordinary ones.
#define HWY_DISABLE_ATTR

// Highway 1.0.3, whose base.h has no version, lacks that switch and a target for SSE2. Its SSSE3
// target serves: without the attributes, an operation that needs more than SSE2 does not compile.
#ifndef HWY_MAJOR
#undef HWY_PUSH_ATTRIBUTES
#undef HWY_POP_ATTRIBUTES
#define HWY_PUSH_ATTRIBUTES(targets)
#define HWY_POP_ATTRIBUTES
#if HWY_ARCH_X86
#define HWY_BASELINE_TARGETS HWY_SSSE3
#endif
#endif

#include <hwy/highway.h>

static_assert(HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128, "Highway found no vectors");

namespace assay::simd {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t block_size = 16;
using Tag = hn::FixedTag<int8_t, block_size>;
using Bytes = hn::Vec<Tag>; // signed, so those outside ASCII are below 0
using Flags = hn::Mask<Tag>;

HWY_INLINE Bytes load(const char* at) {
  return hn::LoadU(Tag(), reinterpret_cast<const int8_t*>(at));
}

HWY_INLINE Bytes repeated(char byte) { return hn::Set(Tag(), static_cast<int8_t>(byte)); }

template <typename... Others> HWY_INLINE Flags any_of(Bytes bytes, char one, Others... others) {
  Flags flags = hn::Eq(bytes, repeated(one));
  ((flags = hn::Or(flags, hn::Eq(bytes, repeated(others)))), ...);
  return flags;
}

// Bit n is the flag of byte n.
HWY_INLINE unsigned bits(Flags flags) {
  uint64_t stored = 0;
  hn::StoreMaskBits(Tag(), flags, reinterpret_cast<uint8_t*>(&stored));
  return static_cast<unsigned>(stored);
}

} // namespace assay::simd
