// The pages of one column in one row group.
#pragma once

#include "parquet/bit_readers.hpp"
#include "parquet/decoders.hpp"
#include "parquet/file.hpp"

#include <memory>
#include <utility>

namespace assay::parquet {

// A slot is a value, a NULL or an empty list. Only values are in `column`, in the leaf's type.
struct Slots {
  std::string_view value(size_t at) const {
    return column.dictionary == nullptr
               ? column.values[at]
               : (*column.dictionary)[sdk::load<uint32_t>(column.values[at].data())];
  }
  void clear() {
    count = 0;
    repetitions.clear();
    column.present.clear();
    column.values.clear();
  }
  // Empty if the leaf has only level 0. For a flat column, they are just what `present` means.
  const std::vector<uint8_t>& definitions() const { return column.present; }

  sdk::ColumnData column{};
  size_t count = 0;
  std::vector<uint8_t> repetitions{};
};

// No page is used before its checksum has been compared. Every function throws Corruption, with its
// place.
class ChunkReader {
public:
  ChunkReader(const File& file, size_t group, size_t leaf);

  // Moves to the next page of data. After the last, it checks the chunk's counts and returns false.
  bool next_page();
  const PageHeader& page() const { return page_; }
  const Extent& page_extent() const { return page_extent_; }
  size_t left_in_page() const { return left_in_page_; }
  uint64_t checksums() const { return checksums_; }
  bool has_rounded() const { return has_rounded_; }

  // Appends `count` slots, or as many as are left, going on to further pages.
  void read(size_t count, Slots& out);
  // Passes over slots. A page with none that is needed is not unpacked.
  void skip(uint64_t count);
  // Throws Corruption if slots are left.
  void finish();

  // Runs `body`, and gives a Corruption from it the place of the page in hand.
  template <typename Body> auto placed(Body&& body) const {
    try {
      return body();
    } catch (Corruption& fault) {
      locate(fault);
      throw;
    } catch (const std::length_error&) {
      throw too_large();
    }
  }

private:
  void locate(Corruption& fault) const;
  Corruption too_large() const;
  bool find_data_page();
  void read_header();
  void check_end() const;
  std::string_view verified_bytes();
  std::string_view unpacked(std::string_view packed, size_t size, bool is_packed);
  void read_dictionary();
  void open_page();
  size_t read_levels(size_t count, Slots& out);
  void read_indexes(size_t count, sdk::ColumnData& out);
  void read_values(const Decoder& decoder, size_t count, sdk::ValueList& out);
  void drop_dictionary(sdk::ColumnData& column) const;

  const File& file_;
  size_t group_;
  size_t leaf_index_;
  const Leaf& leaf_;
  const ColumnMetaData& meta_;
  Extent extent_;
  uint64_t released_;
  uint64_t uncounted_bytes_ = 0; // by which the pages may pass the extent's end
  uint64_t pages_ = 0;
  uint64_t checksums_ = 0;
  int64_t slots_ = 0;
  bool has_rounded_ = false;
  std::unique_ptr<sdk::ValueList> dictionary_;
  sdk::ValueList stored_;
  std::unique_ptr<char[]> buffer_;
  size_t buffer_size_ = 0;

  PageHeader page_;
  Extent page_extent_;
  size_t left_in_page_ = 0;
  bool is_open_ = false;
  Encoding encoding_ = Encoding::plain;
  RleReader definitions_;
  RleReader repetitions_;
  std::string_view value_bytes_;
  Decoder decoder_; // made for the first value, as a page of NULLs may have no bytes for them
};

} // namespace assay::parquet
