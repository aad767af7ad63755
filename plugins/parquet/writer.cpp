#include "parquet/chunk_writer.hpp"
#include "parquet/file.hpp"
#include "parquet/offers.hpp"

#include <assay/writer.hpp>

#include <algorithm>

namespace assay::parquet {
namespace {

using Kind = sdk::DataType::Kind;

constexpr size_t group_rows = size_t{1} << 17U;
constexpr size_t group_bytes = size_t{64} << 20U;
constexpr int32_t interval_width = 12;

// The format's intervals have no sign, and end at milliseconds.
bool is_interval(const sdk::DataType& type) {
  return type.kind == Kind::duration && type.scale == 3;
}

// With the older annotation too, where one means the same.
SchemaElement element_for(const sdk::Field& field) {
  const sdk::DataType& type = field.type;
  SchemaElement element;
  element.name = field.name;
  element.repetition = Repetition::optional;
  element.type = Physical::int64;
  TimeType in_micros{type.is_utc, {}};
  in_micros.unit.micros.emplace();
  if (type.kind == Kind::boolean || type.kind == Kind::real) {
    element.type = type.kind == Kind::boolean ? Physical::boolean : Physical::real64;
  } else if (type.kind == Kind::decimal) {
    element.logical.emplace().decimal = {type.scale, type.precision};
    element.converted = Converted::decimal;
    element.scale = type.scale;
    element.precision = type.precision;
    if (type.width > 8) {
      element.type = Physical::fixed_bytes;
      element.type_length = type.width;
    }
  } else if (type.kind == Kind::date) {
    element.type = Physical::int32;
    element.logical.emplace().date.emplace();
    element.converted = Converted::date;
  } else if (type.kind == Kind::time) {
    element.logical.emplace().time = in_micros;
    element.converted = Converted::time_micros;
  } else if (type.kind == Kind::timestamp) {
    element.logical.emplace().timestamp = in_micros;
    element.converted = Converted::timestamp_micros;
  } else if (is_interval(type)) {
    element.type = Physical::fixed_bytes;
    element.type_length = interval_width;
    element.converted = Converted::interval;
  } else if (type.kind != Kind::integer) {
    element.type = Physical::bytes;
    if (type.kind != Kind::binary) {
      LogicalType& logical = element.logical.emplace();
      (type.kind == Kind::json ? logical.json : logical.string).emplace();
      element.converted = type.kind == Kind::json ? Converted::json : Converted::utf8;
    }
  }
  return element;
}

class Writer {
public:
  Writer(const sdk::Call& call, sdk::Output& output) : call_(call), output_(output) {
    footer_.created_by = "Assay";
    footer_.column_orders.emplace(output.fields().size(), ColumnOrder{Marker{}, {}});
    SchemaElement& root = footer_.schema.emplace_back();
    root.name = "schema";
    root.children = output.fields().size();
    for (const sdk::Field& field : output.fields()) {
      footer_.schema.push_back(element_for(field));
      const size_t width = field.type.kind != Kind::duration ? field.type.width
                           : is_interval(field.type)         ? interval_width
                                                             : 0;
      columns_.push_back({field.type, {width}});
      if (field.type.kind == Kind::duration && width == 0) {
        call.warning({.code = "parquet.stored-as-text",
                      .message = "durations with parts of a millisecond were stored as text",
                      .help = "select epoch(x) to store them as seconds",
                      .member = field.name});
      }
    }
    output.put(magic);
  }

  void write(const sdk::Rows& rows) {
    call_.parallel(columns_.size(), [&](uint64_t slot, uint32_t /*lane*/) { take(rows, slot); });
    rows_held_ += rows.count;
    size_t bytes = 0;
    for (const sdk::ColumnData& column : columns_) {
      bytes += column.values.bytes.size() + column.present.size();
    }
    if (rows_held_ >= group_rows || bytes >= group_bytes) {
      write_group();
    }
  }

  void finish() {
    if (rows_held_ > 0) {
      write_group();
    }
    std::string footer = encode(std::move(footer_));
    footer += sdk::bytes_of(static_cast<uint32_t>(footer.size()));
    output_.put(footer += magic);
  }

private:
  void take(const sdk::Rows& rows, size_t slot) {
    // Out of the vector, where neighbours share a cache line.
    sdk::ColumnData column = std::move(columns_[slot]);
    std::string& bytes = column.values.bytes;
    for (size_t row = 0; row < rows.count; ++row) {
      const std::optional<std::string_view> value = rows.columns[slot][row];
      column.present.push_back(value ? 1 : 0);
      if (!value) {
        continue;
      }
      if (is_interval(column.type)) {
        append_interval(sdk::load<int64_t>(value->data()), slot, rows.first + row, bytes);
      } else if (column.type.kind == Kind::duration) {
        sdk::spell(column.type, *value, bytes);
      } else if (column.type.width > 8) {
        bytes.append(value->rbegin(), value->rend());
      } else {
        bytes += *value;
      }
      column.values.end_value();
    }
    columns_[slot] = std::move(column);
  }

  void append_interval(int64_t millis, size_t slot, uint64_t row, std::string& bytes) const {
    constexpr int64_t day = 86'400'000;
    if (millis < 0) {
      call_.error({.code = "parquet.negative-duration",
                   .message = "Parquet has no negative durations",
                   .help = "select epoch(x) to store them as seconds",
                   .line = row + 1,
                   .member = output_.fields()[slot].name});
    }
    bytes += sdk::bytes_of(std::array{uint32_t{0}, static_cast<uint32_t>(millis / day),
                                      static_cast<uint32_t>(millis % day)});
  }

  void write_group() {
    std::vector<WrittenChunk> chunks(columns_.size());
    call_.parallel(columns_.size(), [&](uint64_t slot, uint32_t /*lane*/) {
      sdk::ColumnData& column = columns_[slot];
      const bool is_as_given = column.type.kind != Kind::duration && column.type.width <= 8;
      chunks[slot] = write_chunk(footer_.schema[slot + 1], column,
                                 is_as_given ? std::optional(column.type) : std::nullopt);
      column.values.clear();
      column.present.clear();
    });
    RowGroup& group = footer_.row_groups.emplace_back();
    for (auto& [pages, meta] : chunks) {
      const auto start = static_cast<int64_t>(output_.size());
      output_.put(pages);
      meta.data_offset += start;
      meta.dictionary_offset = meta.dictionary_offset ? std::optional(start) : std::nullopt;
      group.unpacked_size += meta.unpacked_size;
      ColumnChunk& chunk = group.columns.emplace_back();
      chunk.file_offset = 0;
      chunk.meta = std::move(meta);
    }
    group.rows = static_cast<int64_t>(rows_held_);
    footer_.rows += group.rows;
    rows_held_ = 0;
  }

  const sdk::Call& call_;
  sdk::Output& output_;
  FileMetaData footer_;
  std::vector<sdk::ColumnData> columns_;
  size_t rows_held_ = 0;
};

} // namespace

sdk::Offer writer_offer() { return sdk::writer<Writer>("parquet"); }

} // namespace assay::parquet
