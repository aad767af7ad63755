#include "parquet/schema.hpp"

#include "common/utf8.hpp"
#include "parquet/corruption.hpp"

#include <fmt/core.h>

namespace assay::parquet {
namespace {

constexpr size_t max_depth = 100;
constexpr size_t longest_path = 256;

struct Parent {
  std::string path;
  size_t depth = 0;
  uint8_t definition = 0;
  uint8_t repetition = 0;
};

bool says_list(const SchemaElement& element) {
  return element.converted == Converted::list || (element.logical && element.logical->list);
}

bool says_map(const SchemaElement& element) {
  return element.converted == Converted::map || element.converted == Converted::map_key_value ||
         (element.logical && element.logical->map);
}

// The elements come depth first.
class TreeReader {
public:
  TreeReader(const std::vector<SchemaElement>& elements, std::vector<Leaf>& leaves)
      : elements_(elements), leaves_(leaves) {}

  std::vector<Node> read_columns() {
    std::vector<Node> columns = read_children(take(), {});
    require(next_ == elements_.size(), "parquet.schema",
            "the schema goes on after its last column");
    return columns;
  }

private:
  const SchemaElement& take() {
    require(next_ < elements_.size(), "parquet.schema", "the schema ends before its last column");
    return elements_[next_++];
  }

  std::vector<Node> read_children(const SchemaElement& group, const Parent& self) {
    if (self.depth >= max_depth) {
      unsupported(fmt::format("columns are nested more than {} deep", max_depth));
    }
    std::vector<Node> children;
    while (std::ssize(children) < group.children.value_or(0)) {
      children.push_back(read_node(self));
    }
    return children;
  }

  // Whatever repeats becomes a list, whose item is what the element describes.
  Node read_node(const Parent& parent) {
    const SchemaElement& element = take();
    const Repetition repetition = element.repetition.value_or(Repetition::required);
    require(static_cast<uint32_t>(repetition) <= 2 && common::is_utf8(element.name),
            "parquet.schema", "a column's name is not UTF-8, or its repetition is unknown");
    const bool repeats = repetition == Repetition::repeated;
    const Parent self{
        parent.depth == 0                   ? element.name
        : parent.path.size() > longest_path ? parent.path
                                            : parent.path + "." + element.name,
        parent.depth + 1,
        static_cast<uint8_t>(parent.definition + (repetition != Repetition::required ? 1 : 0)),
        static_cast<uint8_t>(parent.repetition + (repeats ? 1 : 0))};
    Node node{.name = element.name,
              .is_optional = repetition == Repetition::optional,
              .definition = self.definition,
              .first_leaf = static_cast<uint32_t>(leaves_.size())};
    if (element.children > 0) {
      read_group(element, self, node);
    } else {
      Leaf& leaf = leaves_.emplace_back(element);
      leaf.path = self.path;
      leaf.max_definition = self.definition;
      leaf.max_repetition = self.repetition;
    }
    node.end_leaf = leaves_.size();
    if (!repeats) {
      return node;
    }
    Node list{Node::Kind::list, node.name,       false,        parent.definition,
              self.repetition,  node.first_leaf, node.end_leaf};
    list.children.push_back(std::move(node));
    return list;
  }

  // The rules for older lists and maps are those of the format's LogicalTypes.md.
  void read_group(const SchemaElement& element, const Parent& self, Node& node) {
    const size_t first_child = next_;
    node.kind = Node::Kind::record;
    node.children = read_children(element, self);
    const SchemaElement& repeated = elements_[first_child];
    if (node.children.size() != 1 || repeated.repetition != Repetition::repeated ||
        !(says_list(element) || says_map(element))) {
      return;
    }
    node.kind = Node::Kind::list;
    node.item_repetition = node.children[0].item_repetition;
    Node item = std::move(node.children[0].children[0]);
    const bool is_record = item.kind == Node::Kind::record;
    const bool is_pair = says_map(element) && is_record && item.children.size() == 2;
    const bool is_wrapper = is_record && item.children.size() == 1 &&
                            elements_[first_child + 1].repetition != Repetition::repeated &&
                            repeated.name != "array" && repeated.name != element.name + "_tuple";
    if (is_pair || is_wrapper) {
      node.kind = is_pair ? Node::Kind::map : Node::Kind::list;
      node.children = std::move(item.children);
    } else {
      node.children[0] = std::move(item);
    }
  }

  const std::vector<SchemaElement>& elements_;
  std::vector<Leaf>& leaves_;
  size_t next_ = 0;
};

} // namespace

Schema::Schema(const std::vector<SchemaElement>& elements) {
  columns = TreeReader(elements, leaves).read_columns();
}

} // namespace assay::parquet
