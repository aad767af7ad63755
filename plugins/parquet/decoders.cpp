#include "parquet/decoders.hpp"

#include "parquet/bit_readers.hpp"

#include <fmt/core.h>

namespace assay::parquet {
namespace {

using sdk::ValueList;

// Makes room for `count` values of `width` bytes, and returns where the first goes.
char* extend(ValueList& out, size_t count, size_t width) {
  const size_t start = out.bytes.size();
  out.bytes.resize(start + count * width);
  for (size_t at = 1; out.width == 0 && at <= count; ++at) {
    out.offsets.push_back(static_cast<int32_t>(start + at * width));
  }
  return out.bytes.data() + start;
}

Decoder plain_booleans(std::string_view bytes) {
  return [bytes, bit = size_t{0}](size_t count, ValueList& out) mutable {
    require_data(bit + count <= bytes.size() * 8);
    for (char& flag : std::span(extend(out, count, 1), count)) {
      flag = static_cast<char>(static_cast<uint8_t>(bytes[bit / 8]) >> (bit % 8) & 1U);
      ++bit;
    }
  };
}

Decoder plain_fixed(std::string_view bytes, size_t width) {
  return [bytes, width](size_t count, ValueList& out) mutable {
    take(bytes, count * width).copy(extend(out, count, width), count * width);
  };
}

// Most values are short, and are copied in one step that may take a few bytes too many.
Decoder plain_bytes(std::string_view bytes) {
  return [bytes](size_t count, ValueList& out) mutable {
    constexpr size_t step = 16;
    require_data(count <= bytes.size() / 4);
    std::string_view ahead = bytes;
    const size_t first = out.size();
    size_t end = out.bytes.size();
    out.offsets.resize(first + 1 + count);
    for (int32_t& offset : std::span(out.offsets).last(count)) {
      end += take_sized(ahead).size();
      offset = static_cast<int32_t>(end);
    }
    if (end > INT32_MAX) {
      throw std::length_error("a batch is too large");
    }
    out.bytes.resize(end + step);
    char* to = out.bytes.data() + out.offsets[first];
    for (const char* from = bytes.data(); from < ahead.data();) {
      const auto size = sdk::load<uint32_t>(from);
      if (size <= step) {
        std::memcpy(to, from + 4, step);
      } else {
        std::memcpy(to, from + 4, size);
      }
      to += size;
      from += 4 + size;
    }
    out.bytes.resize(end);
    bytes = ahead;
  };
}

Decoder rle_booleans(std::string_view bytes) {
  return [runs = RleReader(take_sized(bytes), 1)](size_t count, ValueList& out) mutable {
    runs.read(extend(out, count, 1), count);
  };
}

template <typename Number> Decoder delta_numbers(std::string_view bytes) {
  return [numbers = DeltaReader(bytes)](size_t count, ValueList& out) mutable {
    char* to = extend(out, count, sizeof(Number));
    for (size_t at = 0; at < count; ++at) {
      const auto number = static_cast<Number>(numbers.next());
      std::memcpy(to + at * sizeof number, &number, sizeof number);
    }
  };
}

// All the lengths, and then all the bytes.
class DeltaLengths {
public:
  explicit DeltaLengths(std::string_view bytes) : lengths_(bytes), rest_(lengths_.rest()) {}

  std::string_view next() { return take(rest_, static_cast<uint32_t>(lengths_.next())); }

private:
  DeltaReader lengths_;
  std::string_view rest_;
};

Decoder delta_lengths(std::string_view bytes) {
  return [values = DeltaLengths(bytes)](size_t count, ValueList& out) mutable {
    for (size_t at = 0; at < count; ++at) {
      out.push_back(values.next());
    }
  };
}

// Each value is a prefix of the one before, and a suffix.
Decoder delta_bytes(std::string_view bytes, size_t width) {
  const DeltaReader first(bytes);
  return [prefixes = first, suffixes = DeltaLengths(first.rest()), width,
          last = std::string()](size_t count, ValueList& out) mutable {
    for (size_t at = 0; at < count; ++at) {
      const auto shared = static_cast<uint32_t>(prefixes.next());
      require_data(shared <= last.size());
      last.resize(shared);
      last += suffixes.next();
      require_data(width == 0 || last.size() == width);
      out.push_back(last);
    }
  };
}

// The first bytes of all values, then the second bytes, and so on.
Decoder byte_streams(std::string_view bytes, size_t width) {
  require_data(bytes.size() % width == 0);
  return [bytes, width, done = size_t{0}](size_t count, ValueList& out) mutable {
    const size_t total = bytes.size() / width;
    require_data(count <= total - done);
    char* to = extend(out, count, width);
    for (size_t stream = 0; stream < width; ++stream) {
      const char* from = bytes.data() + stream * total + done;
      for (size_t at = 0; at < count; ++at) {
        to[at * width + stream] = from[at];
      }
    }
    done += count;
  };
}

} // namespace

Decoder value_decoder(Encoding encoding, const Leaf& leaf, std::string_view bytes) {
  const size_t width = leaf.stored_width;
  const auto require_fit = [](bool holds) {
    require(holds, "parquet.page", "the page's encoding does not fit the column's type");
  };
  switch (encoding) {
  case Encoding::plain:
    return leaf.physical == Physical::boolean ? plain_booleans(bytes)
           : width > 0                        ? plain_fixed(bytes, width)
                                              : plain_bytes(bytes);
  case Encoding::rle:
    require_fit(leaf.physical == Physical::boolean);
    return rle_booleans(bytes);
  case Encoding::delta_binary_packed:
    require_fit(leaf.physical == Physical::int32 || leaf.physical == Physical::int64);
    return width == 4 ? delta_numbers<uint32_t>(bytes) : delta_numbers<uint64_t>(bytes);
  case Encoding::delta_length_byte_array:
    require_fit(width == 0);
    return delta_lengths(bytes);
  case Encoding::delta_byte_array:
    require_fit(width == 0 || leaf.physical == Physical::fixed_bytes);
    return delta_bytes(bytes, width);
  case Encoding::byte_stream_split:
    require_fit(width > 0 && leaf.physical != Physical::boolean);
    return byte_streams(bytes, width);
  default:
    unsupported(fmt::format("the page has encoding {}, which Assay cannot decode",
                            static_cast<int32_t>(encoding)));
  }
}

Decoder index_decoder(std::string_view bytes, size_t entries) {
  const auto width = static_cast<uint8_t>(take(bytes, 1)[0]);
  return [runs = RleReader(bytes, width), entries](size_t count, ValueList& out) mutable {
    std::array<uint32_t, 1024> indexes;
    for (size_t taken = 0; count > 0; count -= taken) {
      taken = std::min(count, indexes.size());
      runs.read(indexes.data(), taken);
      uint32_t highest = 0;
      for (const uint32_t index : std::span(indexes).first(taken)) {
        highest = std::max(highest, index);
      }
      require(highest < entries, "parquet.data", "an index lies outside the column's dictionary");
      out.bytes.append(reinterpret_cast<const char*>(indexes.data()), taken * sizeof(uint32_t));
    }
  };
}

} // namespace assay::parquet
