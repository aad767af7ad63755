#include "parquet/chunk_reader.hpp"

#include "parquet/codecs.hpp"

#include <fmt/core.h>

#include <bit>

namespace assay::parquet {
namespace {

constexpr uint64_t release_step = uint64_t{1} << 20U;
constexpr size_t skip_step = 8192;

void require_page(bool holds, std::string_view message) { require(holds, "parquet.page", message); }

bool is_indexed(Encoding encoding) {
  return encoding == Encoding::plain_dictionary || encoding == Encoding::rle_dictionary;
}

RleReader levels_in(std::string_view bytes, uint8_t highest) {
  return {bytes, static_cast<unsigned>(std::bit_width(highest))};
}

RleReader take_levels(std::string_view& bytes, Encoding encoding, uint8_t highest) {
  if (highest == 0) {
    return {};
  }
  if (encoding != Encoding::rle) {
    unsupported("the page's levels are in an encoding that the format has given up");
  }
  return levels_in(take_sized(bytes), highest);
}

// Returns how many of them are at the highest level.
size_t append_levels(RleReader& reader, uint8_t highest, size_t count, std::vector<uint8_t>& out) {
  if (highest == 0) {
    return count;
  }
  out.resize(out.size() + count);
  const std::span<uint8_t> levels = std::span(out).last(count);
  reader.read(levels.data(), count);
  uint32_t at_highest = 0;
  uint8_t found = 0;
  for (const uint8_t level : levels) {
    at_highest += level == highest ? 1 : 0;
    found = std::max(found, level);
  }
  require(found <= highest, "parquet.data", "a value is nested deeper than its column");
  return at_highest;
}

} // namespace

ChunkReader::ChunkReader(const File& file, size_t group, size_t leaf)
    : file_(file), group_(group), leaf_index_(leaf), leaf_(file.schema().leaves[leaf]),
      meta_(file.chunk(group, leaf)), extent_(file.extent(group, leaf)),
      released_(extent_.begin), stored_{leaf_.stored_width}, page_extent_{extent_.begin,
                                                                          extent_.begin} {}

void ChunkReader::locate(Corruption& fault) const {
  if (fault.member == Corruption{}.member) {
    fault.member = file_.place(group_, leaf_index_);
    if (page_extent_.begin < extent_.end) {
      fault.page = pages_;
      fault.message += fmt::format(" (the page starts at byte {})", page_extent_.begin);
    }
  }
}

Corruption ChunkReader::too_large() const {
  return {"parquet.expansion-limit", "a few rows of the column take more than 2 GiB",
          "leave the column out of the query", ASSAY_SEVERITY_UNCHECKED,
          file_.place(group_, leaf_index_)};
}

bool ChunkReader::next_page() {
  return placed([&] { return find_data_page(); });
}

bool ChunkReader::find_data_page() {
  while (true) {
    page_extent_.begin = page_extent_.end;
    const bool is_over = page_extent_.begin >= extent_.end;
    if (is_over || page_extent_.begin - released_ >= release_step) {
      file_.call().progress(released_, page_extent_.begin);
      released_ = page_extent_.begin;
    }
    if (is_over) {
      check_end();
      return false;
    }
    read_header();
    if (page_.type == PageType::dictionary) {
      read_dictionary();
    } else if (page_.type == PageType::data || page_.type == PageType::data_v2) {
      (page_.type == PageType::data ? page_.data_v2.reset() : page_.data.reset());
      const int32_t slots = page_.data      ? page_.data->slots
                            : page_.data_v2 ? page_.data_v2->slots
                                            : -1;
      require_page(slots >= 0, "the page's header has no count of values");
      require(slots <= meta_.slots - slots_, "parquet.count",
              "the pages have more values than the footer counts");
      slots_ += slots;
      left_in_page_ = slots;
      is_open_ = false;
      return true;
    }
  }
}

void ChunkReader::read_header() {
  ++pages_;
  const uint64_t end = std::min<uint64_t>(extent_.end + uncounted_bytes_, file_.body().size());
  std::string_view rest = file_.body().substr(0, end).substr(page_extent_.begin);
  std::optional<PageHeader> header = decode<PageHeader>(rest);
  if (!header || header->packed_size < 0 || header->unpacked_size < 0) {
    throw Corruption{"parquet.page", "the page's header does not decode"};
  }
  page_ = std::move(*header);
  require(page_.packed_size <= std::ssize(rest), "parquet.offset",
          "the page goes past the end of its column");
  const uint64_t header_end = end - rest.size();
  page_extent_.end = header_end + page_.packed_size;
  // Before 1.2.9, parquet-mr left the header of a dictionary out of the column's size.
  if (page_.type == PageType::dictionary &&
      file_.footer().created_by.value_or("").starts_with("parquet-mr")) {
    uncounted_bytes_ = header_end - page_extent_.begin;
  }
}

void ChunkReader::check_end() const {
  if (slots_ != meta_.slots) {
    throw Corruption{
        "parquet.count",
        fmt::format("the pages have {} values, and the footer counts {}", slots_, meta_.slots)};
  }
}

std::string_view ChunkReader::verified_bytes() {
  const std::string_view bytes =
      file_.body().substr(page_extent_.end - page_.packed_size, page_.packed_size);
  if (page_.crc) {
    require(checksum(bytes) == static_cast<uint32_t>(*page_.crc), "parquet.crc",
            "the page does not match its CRC-32");
    ++checksums_;
  }
  return bytes;
}

std::string_view ChunkReader::unpacked(std::string_view packed, size_t size, bool is_packed) {
  file_.spend(size);
  if (!is_packed || meta_.codec == Codec::none) {
    require_page(packed.size() == size, "the page is not compressed, and states two sizes");
    return packed;
  }
  if (!buffer_ || buffer_size_ < size) {
    buffer_size_ = size + size / 8;
    buffer_ = std::make_unique_for_overwrite<char[]>(buffer_size_ + ASSAY_INPUT_PADDING);
  }
  unpack(meta_.codec, packed, {buffer_.get(), size});
  return {buffer_.get(), size};
}

void ChunkReader::read_dictionary() {
  const DictionaryPageHeader header = page_.dictionary.value_or(DictionaryPageHeader{-1});
  require_page(!dictionary_ && slots_ == 0, "a dictionary is not the column's first page");
  require_page(header.entries >= 0 && (header.encoding == Encoding::plain ||
                                       header.encoding == Encoding::plain_dictionary),
               "the dictionary's header has no count, or a wrong encoding");
  const std::string_view bytes = unpacked(verified_bytes(), page_.unpacked_size, true);
  dictionary_ = std::make_unique<sdk::ValueList>(sdk::ValueList{leaf_.type.width});
  read_values(value_decoder(Encoding::plain, leaf_, bytes), header.entries, *dictionary_);
}

void ChunkReader::open_page() {
  std::string_view bytes = verified_bytes();
  if (const std::optional<DataPageHeader>& header = page_.data) {
    value_bytes_ = unpacked(bytes, page_.unpacked_size, true);
    repetitions_ = take_levels(value_bytes_, header->repetition_encoding, leaf_.max_repetition);
    definitions_ = take_levels(value_bytes_, header->definition_encoding, leaf_.max_definition);
    encoding_ = header->encoding;
  } else if (const std::optional<DataPageHeaderV2>& second = page_.data_v2) {
    repetitions_ = levels_in(take(bytes, second->repetition_bytes), leaf_.max_repetition);
    definitions_ = levels_in(take(bytes, second->definition_bytes), leaf_.max_definition);
    const int64_t size = page_.unpacked_size - (page_.packed_size - std::ssize(bytes));
    require_data(size >= 0);
    value_bytes_ = unpacked(bytes, size, second->is_compressed.value_or(true));
    encoding_ = second->encoding;
  }
  decoder_ = nullptr;
  is_open_ = true;
}

void ChunkReader::read(size_t count, Slots& out) {
  out.column.type = leaf_.type;
  placed([&] {
    while (count > 0 && (left_in_page_ > 0 || find_data_page())) {
      if (!is_open_) {
        open_page();
      }
      const size_t taken = std::min(count, left_in_page_);
      const size_t bytes_before = out.column.values.bytes.size();
      if (const size_t values = read_levels(taken, out); values > 0 && is_indexed(encoding_)) {
        read_indexes(values, out.column);
      } else if (values > 0 || out.column.values.size() == 0) {
        drop_dictionary(out.column);
        if (values > 0 && !decoder_) {
          decoder_ = value_decoder(encoding_, leaf_, value_bytes_);
        }
        read_values(decoder_, values, out.column.values);
      }
      const size_t bytes = std::max(out.column.values.bytes.size(), bytes_before) - bytes_before;
      // What a page can give far more of than it holds.
      file_.spend(taken + (encoding_ == Encoding::delta_byte_array ? bytes : 0));
      count -= taken;
      left_in_page_ -= taken;
    }
  });
}

size_t ChunkReader::read_levels(size_t count, Slots& out) {
  out.count += count;
  append_levels(repetitions_, leaf_.max_repetition, count, out.repetitions);
  return append_levels(definitions_, leaf_.max_definition, count, out.column.present);
}

// Slots from pages of both kinds are given without a dictionary.
void ChunkReader::read_indexes(size_t count, sdk::ColumnData& out) {
  require_page(dictionary_ != nullptr, "the page refers to a dictionary, and the column has none");
  if (!decoder_) {
    decoder_ = index_decoder(value_bytes_, dictionary_->size());
  }
  if (out.dictionary != nullptr || out.values.size() == 0) {
    out.dictionary = dictionary_.get();
    out.values.width = sizeof(uint32_t);
    decoder_(count, out.values);
    return;
  }
  sdk::ColumnData indexed{leaf_.type, {sizeof(uint32_t)}, dictionary_.get()};
  decoder_(count, indexed.values);
  drop_dictionary(indexed);
  for (size_t at = 0; at < count; ++at) {
    out.values.push_back(indexed.values[at]);
  }
}

void ChunkReader::drop_dictionary(sdk::ColumnData& column) const {
  if (column.dictionary != nullptr && column.values.size() > 0) {
    sdk::ValueList values{leaf_.type.width};
    for (size_t at = 0, count = column.values.size(); at < count; ++at) {
      const std::string_view value =
          (*column.dictionary)[sdk::load<uint32_t>(column.values[at].data())];
      file_.spend(value.size());
      values.push_back(value);
    }
    column.values = std::move(values);
  }
  column.dictionary = nullptr;
  column.values.width = leaf_.type.width;
}

void ChunkReader::read_values(const Decoder& decoder, size_t count, sdk::ValueList& out) {
  if (count == 0) {
    return;
  }
  const size_t first = out.size();
  if (leaf_.conversion == Leaf::Conversion::none) {
    decoder(count, out);
    leaf_.check_text(out, first);
    return;
  }
  stored_.clear();
  decoder(count, stored_);
  has_rounded_ |= !leaf_.convert(stored_, out);
}

void ChunkReader::skip(uint64_t count) {
  Slots unwanted;
  while (count > 0 && (left_in_page_ > 0 || next_page())) {
    if (count >= left_in_page_) {
      count -= std::exchange(left_in_page_, 0);
      continue;
    }
    unwanted.clear();
    read(std::min<uint64_t>(count, skip_step), unwanted);
    count -= unwanted.count;
  }
}

void ChunkReader::finish() {
  placed([&] {
    do {
      require(left_in_page_ == 0, "parquet.count", "the column has more rows than its row group");
    } while (find_data_page());
  });
}

} // namespace assay::parquet
