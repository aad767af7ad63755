// A file's tree of columns.
#pragma once

#include "parquet/leaf.hpp"

namespace assay::parquet {

// A node of the tree, with the format's several spellings of lists and maps reduced to one.
struct Node {
  enum class Kind : uint8_t {
    leaf,
    record, // a child for each field
    list,   // one child
    map,    // a key and a value
  };

  Kind kind = Kind::leaf;
  std::string name{};
  bool is_optional = false;
  // The definition level from which it is not NULL. A list or map has items from the next.
  uint8_t definition = 0;
  uint8_t item_repetition = 0; // the level at which a list or map goes on
  uint32_t first_leaf = 0;
  uint32_t end_leaf = 0;
  std::vector<Node> children{};
};

struct Schema {
  // Throws Corruption.
  explicit Schema(const std::vector<SchemaElement>& elements);

  // Nested columns are JSON.
  sdk::DataType type_of(const Node& column) const {
    return column.kind == Node::Kind::leaf ? leaves[column.first_leaf].type
                                           : sdk::DataType{sdk::DataType::Kind::json};
  }

  std::vector<Node> columns;
  std::vector<Leaf> leaves;
};

} // namespace assay::parquet
