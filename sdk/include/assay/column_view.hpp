// Reading the columns of a typed batch.
#pragma once

#include <assay/spelling.hpp>

namespace assay::sdk {

// A flat Arrow array, without regard to any dictionary.
class ArrayView {
public:
  ArrayView(const ArrowArray& array, const DataType& type)
      : size_(array.length), offset_(array.offset), width_(type.width),
        is_bits_(type.kind == DataType::Kind::boolean),
        validity_(array.null_count != 0 ? array.buffers[0] : nullptr),
        values_(static_cast<const char*>(array.buffers[1])),
        text_(width_ == 0 ? static_cast<const char*>(array.buffers[2]) : nullptr) {}

  size_t size() const { return size_; }
  bool may_have_nulls() const { return validity_ != nullptr; }
  bool is_null(size_t at) const { return validity_ != nullptr && !bit(validity_, at); }

  // The number, index or offset at this position.
  template <typename Number> Number number(size_t at) const {
    return load<Number>(values_ + (offset_ + at) * sizeof(Number));
  }

  // The value's bytes; a boolean has one.
  std::string_view operator[](size_t at) const {
    if (width_ == 0) {
      const auto start = number<int32_t>(at);
      return {text_ + start, static_cast<size_t>(number<int32_t>(at + 1) - start)};
    }
    if (is_bits_) {
      return {bit(values_, at) ? "\1" : "\0", 1};
    }
    return {values_ + (offset_ + at) * width_, width_};
  }

private:
  bool bit(const void* bits, size_t at) const {
    return (static_cast<const uint8_t*>(bits)[(offset_ + at) / 8] >> ((offset_ + at) % 8) & 1U) !=
           0;
  }

  size_t size_;
  size_t offset_;
  size_t width_;
  bool is_bits_;
  const void* validity_;
  const char* values_;
  const char* text_;
};

struct ColumnView {
  static constexpr DataType index_type{DataType::Kind::integer, 4};

  ColumnView(const ArrowArray& array, const DataType& its_type)
      : type(its_type), values(array.dictionary != nullptr ? *array.dictionary : array, type) {
    if (array.dictionary != nullptr) {
      indexes.emplace(array, index_type);
    }
  }

  // Nothing for NULL.
  std::optional<std::string_view> operator[](size_t row) const {
    if (indexes && indexes->is_null(row)) {
      return std::nullopt;
    }
    const size_t at = indexes ? indexes->number<uint32_t>(row) : row;
    return values.is_null(at) ? std::nullopt : std::optional(values[at]);
  }

  DataType type;
  ArrayView values; // one for each row, or the dictionary
  std::optional<ArrayView> indexes;
};

} // namespace assay::sdk
