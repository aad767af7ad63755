#include "parquet/chunk_writer.hpp"

#include "parquet/codecs.hpp"
#include "parquet/statistics.hpp"

#include <snappy.h>

#include <algorithm>
#include <bit>
#include <numeric>

namespace assay::parquet {
namespace {

constexpr size_t page_rows = 20'000;
constexpr size_t longest_bound = 256;
constexpr size_t most_dictionary_bytes = size_t{1} << 20U;
constexpr size_t most_dictionary_entries = size_t{1} << 14U;

void append_varint(uint64_t number, std::string& out) {
  for (; number >= 0x80; number >>= 7U) {
    out += static_cast<char>(number | 0x80U);
  }
  out += static_cast<char>(number);
}

template <typename Number>
void append_bits(std::span<const Number> numbers, unsigned width, std::string& out) {
  const size_t start = out.size();
  const size_t size = (numbers.size() + 7) / 8 * width;
  out.resize(start + size + sizeof(uint64_t));
  char* to = out.data() + start;
  uint64_t held = 0;
  unsigned held_bits = 0;
  for (const Number number : numbers) {
    held |= static_cast<uint64_t>(number) << held_bits;
    held_bits += width;
    std::memcpy(to, &held, sizeof held);
    to += held_bits / 8;
    held >>= held_bits / 8 * 8;
    held_bits %= 8;
  }
  out.resize(start + size);
}

// As one run of RLE: of one value if they are all alike, and else packed.
template <typename Number>
void append_run(std::span<const Number> numbers, unsigned width, std::string& out) {
  if (numbers.empty()) {
    return;
  }
  if (std::ranges::adjacent_find(numbers, std::not_equal_to()) == numbers.end()) {
    append_varint(numbers.size() * 2, out);
    out += sdk::bytes_of(numbers[0]).substr(0, (width + 7) / 8);
  } else {
    append_varint((numbers.size() + 7) / 8 * 2 + 1, out);
    append_bits(numbers, width, out);
  }
}

void append_plain(Physical type, const sdk::ValueList& values, size_t first, size_t count,
                  std::string& out) {
  if (type == Physical::boolean) {
    append_bits(std::span(values.bytes).subspan(first, count), 1, out);
  } else if (values.width > 0) {
    out.append(values.bytes, first * values.width, count * values.width);
  } else {
    for (size_t at = first; at < first + count; ++at) {
      out.append(sdk::bytes_of(static_cast<uint32_t>(values[at].size()))) += values[at];
    }
  }
}

struct Dictionary {
  sdk::ValueList entries;
  std::vector<uint32_t> indexes{};
};

// Nothing unless the values repeat enough.
std::optional<Dictionary> dictionary_of(const sdk::ValueList& values) {
  const size_t count = values.size();
  const size_t most_entries = std::min(count / 2, most_dictionary_entries);
  std::vector<uint16_t> slots(std::bit_ceil(most_entries * 4 + 1)); // an entry, from 1
  Dictionary made{{values.width}};
  made.indexes.reserve(count);
  size_t entry_count = 0;
  for (size_t at = 0; at < count; ++at) {
    const std::string_view value = values[at];
    size_t slot = std::hash<std::string_view>()(value) & (slots.size() - 1);
    while (slots[slot] != 0 && made.entries[slots[slot] - 1] != value) {
      slot = (slot + 1) & (slots.size() - 1);
    }
    if (slots[slot] == 0) {
      if (++entry_count > most_entries || made.entries.bytes.size() > most_dictionary_bytes) {
        return std::nullopt;
      }
      made.entries.push_back(value);
      slots[slot] = entry_count;
    }
    made.indexes.push_back(slots[slot] - 1);
  }
  return count > 0 ? std::optional(std::move(made)) : std::nullopt;
}

void append_page(PageHeader header, const std::string& body, WrittenChunk& chunk) {
  std::string packed;
  snappy::Compress(body.data(), body.size(), &packed);
  header.unpacked_size = static_cast<int32_t>(body.size());
  header.packed_size = static_cast<int32_t>(packed.size());
  header.crc = static_cast<int32_t>(checksum(packed));
  const std::string head = encode(std::move(header));
  chunk.pages.append(head) += packed;
  chunk.meta.unpacked_size += std::ssize(head) + std::ssize(body);
  chunk.meta.packed_size = std::ssize(chunk.pages);
}

void add_bounds(const sdk::DataType& type, const sdk::ValueList& values, Statistics& statistics) {
  Bounds bounds;
  bounds.widen(type, values);
  if (!bounds.min || !bounds.max ||
      std::max(bounds.min->size(), bounds.max->size()) > longest_bound) {
    return;
  }
  if (type.kind == sdk::DataType::Kind::real) {
    // Readers that sort NaN last would skip it, if it lay beside bounds that leave it out.
    for (size_t at = 0; at < values.size(); ++at) {
      if (std::isnan(sdk::real_number(values[at]))) {
        return;
      }
    }
    statistics.nan_count = 0;
    // The format asks for these signs, so that either zero lies within.
    bounds.min =
        sdk::real_number(*bounds.min) == 0 ? std::string(sdk::bytes_of(-0.0)) : *bounds.min;
    bounds.max = sdk::real_number(*bounds.max) == 0 ? std::string(sdk::bytes_of(0.0)) : *bounds.max;
  }
  statistics.min = std::move(bounds.min);
  statistics.max = std::move(bounds.max);
}

} // namespace

WrittenChunk write_chunk(const SchemaElement& element, const sdk::ColumnData& column,
                         const std::optional<sdk::DataType>& ordered) {
  const Physical type = element.type.value_or(Physical::bytes);
  const sdk::ValueList& values = column.values;
  const auto dictionary = type == Physical::boolean ? std::nullopt : dictionary_of(values);
  const Encoding encoding = dictionary ? Encoding::rle_dictionary : Encoding::plain;
  WrittenChunk chunk{"",
                     {type,
                      {Encoding::plain, Encoding::rle},
                      {element.name},
                      Codec::snappy,
                      std::ssize(column.present),
                      0,
                      0,
                      0,
                      {},
                      {}}};
  Statistics& statistics = chunk.meta.statistics.emplace();
  statistics.null_count = static_cast<int64_t>(column.present.size() - values.size());
  if (ordered) {
    add_bounds(*ordered, dictionary ? dictionary->entries : values, statistics);
  }

  std::string body;
  if (dictionary) {
    PageHeader header;
    header.type = PageType::dictionary;
    header.dictionary = {static_cast<int32_t>(dictionary->entries.size())};
    append_plain(type, dictionary->entries, 0, dictionary->entries.size(), body);
    append_page(std::move(header), body, chunk);
    chunk.meta.encodings.push_back(encoding);
    chunk.meta.dictionary_offset = 0;
    chunk.meta.data_offset = std::ssize(chunk.pages);
  }
  for (size_t row = 0, first = 0; row < column.present.size(); row += page_rows) {
    const auto levels =
        std::span(column.present).subspan(row, std::min(page_rows, column.present.size() - row));
    const size_t count = std::accumulate(levels.begin(), levels.end(), size_t{0});
    std::string runs;
    append_run(levels, 1, runs);
    body.assign(sdk::bytes_of(static_cast<uint32_t>(runs.size()))) += runs;
    if (dictionary) {
      const auto width =
          static_cast<unsigned>(std::bit_width((dictionary->entries.size() - 1) | 1U));
      append_run(std::span(dictionary->indexes).subspan(first, count), width,
                 body += static_cast<char>(width));
    } else {
      append_plain(type, values, first, count, body);
    }
    PageHeader header;
    header.data.emplace().slots = static_cast<int32_t>(levels.size());
    header.data->encoding = encoding;
    append_page(std::move(header), body, chunk);
    first += count;
  }
  return chunk;
}

} // namespace assay::parquet
