// The parts of parquet.thrift that this plugin uses. `fields` gives each member's Thrift id, for
// reading and for writing. A union is a struct of optional members.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace assay::parquet {

enum class Physical : int32_t { boolean, int32, int64, int96, real32, real64, bytes, fixed_bytes };
enum class Repetition : int32_t { required, optional, repeated };
enum class Codec : int32_t { none, snappy, gzip, lzo, brotli, lz4, zstd, lz4_raw };
enum class PageType : int32_t { data, index, dictionary, data_v2 };

enum class Encoding : int32_t {
  plain = 0,
  plain_dictionary = 2,
  rle = 3,
  delta_binary_packed = 5,
  delta_length_byte_array = 6,
  delta_byte_array = 7,
  rle_dictionary = 8,
  byte_stream_split = 9,
};

// What older files have in place of a LogicalType.
enum class Converted : int32_t {
  utf8,
  map,
  map_key_value,
  list,
  enumeration,
  decimal,
  date,
  time_millis,
  time_micros,
  timestamp_millis,
  timestamp_micros,
  uint8,
  uint16,
  uint32,
  uint64,
  int8,
  int16,
  int32,
  int64,
  json,
  bson,
  interval,
};

// A struct whose presence is all that matters.
struct Marker {
  void fields(auto&& /*each*/) {}
};

struct TimeUnit {
  std::optional<Marker> millis, micros, nanos;

  void fields(auto&& each) { each(1, millis)(2, micros)(3, nanos); }
};

struct TimeType {
  bool is_utc = false;
  TimeUnit unit;

  void fields(auto&& each) { each(1, is_utc)(2, unit); }
};

struct DecimalType {
  int32_t scale = 0;
  int32_t precision = 0;

  void fields(auto&& each) { each(1, scale)(2, precision); }
};

struct IntegerType {
  int8_t bits = 0;
  bool is_signed = true;

  void fields(auto&& each) { each(1, bits)(2, is_signed); }
};

struct LogicalType {
  std::optional<Marker> string, map, list, enumeration, date, json, uuid, float16;
  std::optional<DecimalType> decimal;
  std::optional<TimeType> time, timestamp;
  std::optional<IntegerType> integer;

  void fields(auto&& each) {
    each(1, string)(2, map)(3, list)(4, enumeration)(5, decimal)(6, date)(7, time)(8, timestamp);
    each(10, integer)(12, json)(14, uuid)(15, float16);
  }
};

struct SchemaElement {
  std::optional<Physical> type;
  std::optional<int32_t> type_length;
  std::optional<Repetition> repetition;
  std::string name;
  std::optional<int32_t> children;
  std::optional<Converted> converted;
  std::optional<int32_t> scale, precision;
  std::optional<LogicalType> logical;

  void fields(auto&& each) {
    each(1, type)(2, type_length)(3, repetition)(4, name)(5, children)(6, converted);
    each(7, scale)(8, precision)(10, logical);
  }
};

struct Statistics {
  std::optional<std::string> signed_max, signed_min, max, min;
  std::optional<int64_t> null_count, nan_count;
  std::optional<bool> is_max_exact, is_min_exact;

  void fields(auto&& each) {
    each(1, signed_max)(2, signed_min)(3, null_count)(5, max)(6, min);
    each(7, is_max_exact)(8, is_min_exact)(9, nan_count);
  }
};

struct DataPageHeader {
  int32_t slots = 0;
  Encoding encoding = Encoding::plain;
  Encoding definition_encoding = Encoding::rle;
  Encoding repetition_encoding = Encoding::rle;
  std::optional<Statistics> statistics;

  void fields(auto&& each) {
    each(1, slots)(2, encoding)(3, definition_encoding)(4, repetition_encoding)(5, statistics);
  }
};

struct DataPageHeaderV2 {
  int32_t slots = 0;
  int32_t nulls = 0;
  int32_t rows = 0;
  Encoding encoding = Encoding::plain;
  int32_t definition_bytes = 0;
  int32_t repetition_bytes = 0;
  std::optional<bool> is_compressed;
  std::optional<Statistics> statistics;

  void fields(auto&& each) {
    each(1, slots)(2, nulls)(3, rows)(4, encoding)(5, definition_bytes)(6, repetition_bytes);
    each(7, is_compressed)(8, statistics);
  }
};

struct DictionaryPageHeader {
  int32_t entries = 0;
  Encoding encoding = Encoding::plain;

  void fields(auto&& each) { each(1, entries)(2, encoding); }
};

struct PageHeader {
  PageType type = PageType::data;
  int32_t unpacked_size = 0;
  int32_t packed_size = 0;
  std::optional<int32_t> crc;
  std::optional<DataPageHeader> data;
  std::optional<DictionaryPageHeader> dictionary;
  std::optional<DataPageHeaderV2> data_v2;

  void fields(auto&& each) {
    each(1, type)(2, unpacked_size)(3, packed_size)(4, crc)(5, data)(7, dictionary)(8, data_v2);
  }
};

struct ColumnMetaData {
  Physical type = Physical::boolean;
  std::vector<Encoding> encodings;
  std::vector<std::string> path;
  Codec codec = Codec::none;
  int64_t slots = 0;
  int64_t unpacked_size = 0;
  int64_t packed_size = 0;
  int64_t data_offset = 0;
  std::optional<int64_t> dictionary_offset;
  std::optional<Statistics> statistics;

  void fields(auto&& each) {
    each(1, type)(2, encodings)(3, path)(4, codec)(5, slots)(6, unpacked_size)(7, packed_size);
    each(9, data_offset)(11, dictionary_offset)(12, statistics);
  }
};

struct ColumnChunk {
  std::optional<std::string> file_path;
  std::optional<int64_t> file_offset;
  std::optional<ColumnMetaData> meta;
  std::optional<int64_t> offset_index_at, column_index_at;
  std::optional<int32_t> offset_index_size, column_index_size;

  void fields(auto&& each) {
    each(1, file_path)(2, file_offset)(3, meta)(4, offset_index_at)(5, offset_index_size);
    each(6, column_index_at)(7, column_index_size);
  }
};

struct RowGroup {
  std::vector<ColumnChunk> columns;
  int64_t unpacked_size = 0;
  int64_t rows = 0;

  void fields(auto&& each) { each(1, columns)(2, unpacked_size)(3, rows); }
};

struct ColumnOrder {
  std::optional<Marker> by_type, ieee_total;

  void fields(auto&& each) { each(1, by_type)(2, ieee_total); }
};

struct FileMetaData {
  int32_t version = 1;
  std::vector<SchemaElement> schema;
  int64_t rows = 0;
  std::vector<RowGroup> row_groups;
  std::optional<std::string> created_by;
  std::optional<std::vector<ColumnOrder>> column_orders;
  std::optional<Marker> encryption;

  void fields(auto&& each) {
    each(1, version)(2, schema)(3, rows)(4, row_groups)(6, created_by)(7, column_orders);
    each(8, encryption);
  }
};

struct PageLocation {
  bool operator==(const PageLocation&) const = default;

  int64_t offset = 0;
  int32_t size = 0;
  int64_t first_row = 0;

  void fields(auto&& each) { each(1, offset)(2, size)(3, first_row); }
};

struct OffsetIndex {
  std::vector<PageLocation> pages;

  void fields(auto&& each) { each(1, pages); }
};

struct ColumnIndex {
  std::vector<bool> null_pages;
  std::vector<std::string> mins, maxes;
  std::optional<std::vector<int64_t>> null_counts;

  void fields(auto&& each) { each(1, null_pages)(2, mins)(3, maxes)(5, null_counts); }
};

// Takes a struct in Thrift's compact protocol off the front of `bytes`. Nothing if it is damaged.
template <typename Struct> std::optional<Struct> decode(std::string_view& bytes);
template <typename Struct> std::string encode(Struct value);

} // namespace assay::parquet
