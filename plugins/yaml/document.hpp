// One document, held until its end: aliases look back, and a merge yields to later keys too.
#pragma once

#include "yaml/alias_budget.hpp"

#include <assay/text_store.hpp>

#include <deque>

namespace assay::yaml {

struct Node {
  Type type;
  uint8_t kind = 0; // of a scalar's event
  bool is_merge_key = false;
  bool is_open = false;        // a collection whose end has not been read
  uint32_t height = 0;         // how deep it nests, through aliases too
  std::string_view text{};     // a scalar's value
  std::string_view spelling{}; // what it is called as a key, where 1.10 is not 1.1
  uint64_t begin = 0;
  uint64_t end = 0;
  size_t link = 0; // an alias's target, or a collection's end node
};

class Document {
public:
  explicit Document(const sdk::Call& call);

  // Takes any event but the end of the document. Throws YamlError.
  void add(const Event& event);
  void clear();
  void report_warnings() const;

  // In the order written.
  const std::deque<Node>& nodes() const { return nodes_; }
  // The index past this node and all inside it.
  size_t after(size_t index) const;
  // The node itself, or the one that it is an alias of.
  size_t target(size_t index) const {
    return nodes_[index].type == Type::alias ? nodes_[index].link : index;
  }

private:
  struct Open {
    size_t node;
    uint64_t children = 0;
  };

  void add_scalar(const Event& event, bool is_key);
  void add_alias(const Event& event);
  void close(const Event& event);
  void raise_parent(uint32_t height);
  std::string_view keep(std::string_view text, const Event& event);

  const sdk::Call& call_;
  uint64_t max_depth_;
  AliasBudget aliases_;
  std::deque<Node> nodes_;
  std::vector<size_t> anchors_; // their nodes
  std::vector<Open> open_;
  sdk::TextStore store_;
  std::string scratch_;
  sdk::Finding lost_zeros_;
  sdk::Finding lost_tags_;
};

} // namespace assay::yaml
