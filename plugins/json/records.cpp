#include "json/records.hpp"

namespace assay::json {
namespace {

// Follows strings and nesting, and nothing else.
class Nesting {
public:
  explicit Nesting(const char* bracket) : at_(bracket) {}

  const char* at() const { return at_; }

  // Goes to within a word of `target`.
  void approach(const char* target) {
    for (; target - at_ >= word_size; at_ += word_size) {
      uint64_t quotes = 0;
      uint64_t slashes = 0;
      uint64_t opens = 0;
      uint64_t closes = 0;
#pragma GCC unroll 4
      for (size_t shift = 0; shift < word_size; shift += Block::size) {
        const Block block(at_ + shift);
        quotes |= uint64_t{block.any_of<'"'>()} << shift;
        slashes |= uint64_t{block.any_of<'\\'>()} << shift;
        opens |= uint64_t{block.any_of<'[', '{'>()} << shift;
        closes |= uint64_t{block.any_of<']', '}'>()} << shift;
      }
      const uint64_t outside = ~inside_strings(quotes & ~escaped_bytes(slashes));
      depth_ += count_bits(opens & outside) - count_bits(closes & outside);
    }
  }

  // Goes to the next comma of the outermost container, if there is one in [first, limit).
  bool find_comma(const char* first, const char* limit) {
    for (; at_ < limit; ++at_) {
      const char byte = *at_;
      if (escaped_ || byte == '\\') {
        escaped_ = !escaped_;
      } else if (byte == '"') {
        in_string_ = !in_string_;
      } else if (!in_string_) {
        if (byte == ',' && depth_ == 1 && at_ >= first) {
          return true;
        }
        depth_ += int{byte == '[' || byte == '{'} - int{byte == ']' || byte == '}'};
      }
    }
    return false;
  }

private:
  static constexpr ptrdiff_t word_size = 64;

  // Baseline x86-64 has no instruction for this, and std::popcount would be a call.
  static int64_t count_bits(uint64_t bits) {
    bits -= (bits >> 1U) & 0x5555555555555555U;
    bits = (bits & 0x3333333333333333U) + ((bits >> 2U) & 0x3333333333333333U);
    bits = (bits + (bits >> 4U)) & 0x0F0F0F0F0F0F0F0FU;
    return static_cast<int64_t>((bits * 0x0101010101010101U) >> 56U);
  }

  uint64_t escaped_bytes(uint64_t slashes) {
    uint64_t escaped = escaped_ ? 1 : 0;
    escaped_ = false;
    while ((slashes &= ~escaped) != 0) {
      const uint64_t slash = slashes & -slashes;
      escaped |= slash << 1U;
      escaped_ = slash << 1U == 0;
      slashes ^= slash;
    }
    return escaped;
  }

  uint64_t inside_strings(uint64_t quotes) {
#pragma GCC unroll 6
    for (unsigned shift = 1; shift < word_size; shift *= 2) {
      quotes ^= quotes << shift;
    }
    const uint64_t inside = quotes ^ -uint64_t{in_string_};
    in_string_ = inside >> 63U != 0;
    return inside;
  }

  const char* at_;
  int64_t depth_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;
};

const char* advanced(const char* at, uint64_t size, const char* end) {
  return at + std::min<uint64_t>(size, end - at);
}

} // namespace

const char* line_end(const sdk::Call& call, const char* at, const char* end) {
  while (at < end) {
    const char* limit = advanced(at, stride, end);
    if (const void* found = std::memchr(at, '\n', limit - at)) {
      return static_cast<const char*>(found);
    }
    finish_with(call, at, limit);
    at = limit;
  }
  return end;
}

std::vector<assay_range> split_lines(const sdk::Call& call, uint64_t target_bytes) {
  std::vector<assay_range> ranges;
  const char* end = text_end(call);
  Pace pace(call, text_begin(call), end);
  for (const char* at = text_begin(call); at < end;) {
    const char* next = advanced(line_end(call, advanced(at, target_bytes, end), end), 1, end);
    ranges.push_back({offset_of(call, at), offset_of(call, next)});
    at = next;
    if (at >= pace.watch && at < end) {
      pace.reach(at);
    }
  }
  return ranges;
}

std::vector<assay_range> split_array(const sdk::Call& call, uint64_t target_bytes) {
  const char* begin = text_begin(call);
  return next_token(begin, text_end(call)) == '['
             ? split_items(call, {begin, text_end(call)}, target_bytes)
             : std::vector<assay_range>();
}

std::vector<assay_range> split_items(const sdk::Call& call, std::string_view text,
                                     uint64_t target_bytes) {
  std::vector<assay_range> ranges;
  const char* begin = text.begin();
  const char* end = text.end();
  next_token(begin, end);
  Pace pace(call, begin, end);
  for (Nesting nesting(begin); begin < end; begin = nesting.at()) {
    const char* target = advanced(begin, std::max<uint64_t>(target_bytes, 1), end);
    for (bool found = false; !found && nesting.at() < end;) {
      const char* limit = advanced(nesting.at(), stride, end);
      nesting.approach(std::min(target, limit));
      found = nesting.find_comma(target, limit);
      if (nesting.at() >= pace.watch) {
        pace.reach(nesting.at());
      }
    }
    ranges.push_back({offset_of(call, begin), offset_of(call, nesting.at())});
  }
  return ranges;
}

bool report_in_run(const sdk::Call& call, const ParseFailure& fault) {
  const bool first_line =
      fault.is_line && fault.text.data() == skip_space(text_begin(call), text_end(call));
  if (first_line && report_if_one_document(call)) {
    return false;
  }
  report(call, fault);
  return true;
}

} // namespace assay::json
