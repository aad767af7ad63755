// Building the columns of a typed batch, and lending them as Arrow arrays.
#pragma once

#include <assay/spelling.hpp>

#include <deque>
#include <span>
#include <stdexcept>
#include <vector>

namespace assay::sdk {

// Values back to back: each of `width` bytes or, if that is 0, between two offsets.
struct ValueList {
  size_t size() const { return width > 0 ? bytes.size() / width : offsets.size() - 1; }
  std::string_view operator[](size_t at) const {
    return width > 0 ? std::string_view(bytes.data() + at * width, width)
                     : std::string_view(bytes.data() + offsets[at], offsets[at + 1] - offsets[at]);
  }

  void push_back(std::string_view value) {
    bytes += value;
    end_value();
  }
  // Makes a value of what has been appended to `bytes`.
  void end_value() {
    if (bytes.size() > INT32_MAX) {
      throw std::length_error("one batch of a column is larger than 2 GiB");
    }
    if (width == 0) {
      offsets.push_back(static_cast<int32_t>(bytes.size()));
    }
  }
  void clear() {
    bytes.clear();
    offsets.resize(1);
  }

  size_t width = 0;
  std::string bytes{};
  std::vector<int32_t> offsets{0};
};

// One column of a batch. NULLs take no place in `values`.
struct ColumnData {
  DataType type;
  // With a dictionary, these are indexes into it, of 4 bytes each.
  ValueList values{type.width};
  const ValueList* dictionary = nullptr;
  // For each row, 0 if it is NULL and else 1. It may be left empty if none is.
  std::vector<uint8_t> present{};
};

// Holds the structs of Arrow's C data interface for one schema, or one schema and its batch.
class ArrowExport {
public:
  explicit ArrowExport(std::span<const Field> fields) {
    for (const Field& field : fields) {
      schemas_.push_back(&describe(field.type).schema);
      schemas_.back()->name = field.name.c_str();
    }
    describe_struct();
  }

  // The columns must outlive this.
  ArrowExport(std::span<const ColumnData> columns, size_t rows) {
    for (const ColumnData& column : columns) {
      const bool is_indexed = column.dictionary != nullptr;
      Node& node = describe(is_indexed ? DataType{DataType::Kind::integer, 4} : column.type);
      fill(node, column.values, column.present, rows);
      if (is_indexed) {
        Node& entries = describe(column.type);
        fill(entries, *column.dictionary, {}, column.dictionary->size());
        node.schema.dictionary = &entries.schema;
        node.array.dictionary = &entries.array;
      }
      schemas_.push_back(&node.schema);
      arrays_.push_back(&node.array);
    }
    describe_struct();
    root_.array.length = static_cast<int64_t>(rows);
    root_.array.n_buffers = 1;
    root_.array.n_children = std::ssize(arrays_);
    root_.array.children = arrays_.data();
  }

  ArrowExport(const ArrowExport&) = delete;
  ArrowExport& operator=(const ArrowExport&) = delete;

  const ArrowSchema* schema() const { return &root_.schema; }
  const ArrowArray* array() const { return &root_.array; }

private:
  struct Node {
    Node() {
      schema.name = "";
      schema.flags = ARROW_FLAG_NULLABLE;
      schema.release = [](ArrowSchema* self) { self->release = nullptr; };
      array.buffers = buffers.data();
      array.release = [](ArrowArray* self) { self->release = nullptr; };
    }

    ArrowSchema schema{};
    ArrowArray array{};
    std::string format;
    std::array<const void*, 3> buffers{};
    std::vector<uint8_t> validity;
    std::vector<uint8_t> spread;
  };

  Node& describe(const DataType& type) {
    Node& node = nodes_.emplace_back();
    node.format = arrow_format(type);
    node.schema.format = node.format.c_str();
    node.schema.metadata = arrow_metadata(type);
    return node;
  }

  void describe_struct() {
    root_.schema.format = "+s";
    root_.schema.n_children = std::ssize(schemas_);
    root_.schema.children = schemas_.data();
  }

  static std::vector<uint8_t> as_bits(const void* flags, size_t count) {
    std::vector<uint8_t> bits((count + 7) / 8);
    for (size_t at = 0; at < count; ++at) {
      bits[at / 8] |= static_cast<const uint8_t*>(flags)[at] << (at % 8);
    }
    return bits;
  }

  // Gives each NULL a place. It repeats the next item, which among offsets makes it empty.
  template <typename Item>
  static std::vector<uint8_t> spread(const void* dense, size_t count,
                                     std::span<const uint8_t> present) {
    std::vector<uint8_t> items((present.size() + 1) * sizeof(Item));
    for (size_t row = 0, next = 0; row <= present.size() && next < count; ++row) {
      std::memcpy(&items[row * sizeof(Item)], static_cast<const char*>(dense) + next * sizeof(Item),
                  sizeof(Item));
      next += row < present.size() ? present[row] : 0;
    }
    return items;
  }

  static void fill(Node& node, const ValueList& values, std::span<const uint8_t> present,
                   size_t rows) {
    const bool varies = values.width == 0;
    const void* items =
        varies ? static_cast<const void*>(values.offsets.data()) : values.bytes.data();
    node.array.length = static_cast<int64_t>(rows);
    node.array.null_count = static_cast<int64_t>(rows - values.size());
    node.array.n_buffers = varies ? 3 : 2;
    if (node.array.null_count > 0) {
      const auto spreader = values.width == 1    ? spread<uint8_t>
                            : values.width == 2  ? spread<uint16_t>
                            : values.width == 8  ? spread<uint64_t>
                            : values.width == 16 ? spread<Int128>
                                                 : spread<uint32_t>;
      node.spread = spreader(items, values.size() + (varies ? 1 : 0), present);
      node.validity = as_bits(present.data(), rows);
      items = node.spread.data();
    }
    if (node.format == "b") {
      node.spread = as_bits(items, rows);
      items = node.spread.data();
    }
    node.buffers = {node.validity.data(), items, values.bytes.data()};
  }

  Node root_;
  std::deque<Node> nodes_;
  std::vector<ArrowSchema*> schemas_;
  std::vector<ArrowArray*> arrays_;
};

} // namespace assay::sdk
