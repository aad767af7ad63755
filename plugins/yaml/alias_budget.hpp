// Counts the values that aliases would add, without expanding them.
#pragma once

#include "yaml/parser.hpp"

#include <algorithm>
#include <vector>

namespace assay::yaml {

class AliasBudget {
public:
  explicit AliasBudget(const sdk::Call& call)
      : left_(std::max<uint64_t>(call.count_setting("max_alias_values"), call.bytes().size())) {}

  // Takes any event but the end of a document. Throws YamlError.
  void add(const Event& event) {
    if (event.type == Type::alias) {
      spend(anchor_weights_[event.anchor], event.begin);
    } else if (event.type == Type::end) {
      if (const Open& closed = open_.back(); closed.anchor != no_anchor) {
        anchor_weights_[closed.anchor] = weight_ - closed.weight_before;
      }
      open_.pop_back();
    } else {
      const uint64_t weight = 1 + event.text.size() / bytes_per_weight;
      if (event.type != Type::scalar) {
        open_.push_back({event.anchor, weight_});
      }
      if (event.anchor != no_anchor) {
        anchor_weights_.push_back(weight);
      }
      weight_ += weight;
    }
  }

  // The budget is the whole file's, so only the anchors go.
  void end_document() { anchor_weights_.clear(); }

private:
  // Long text weighs as much as several values.
  static constexpr uint64_t bytes_per_weight = 64;

  struct Open {
    size_t anchor;
    uint64_t weight_before;
  };

  void spend(uint64_t weight, uint64_t offset) {
    if (weight > left_) {
      throw YamlError{
          ASSAY_SEVERITY_UNCHECKED,
          {"yaml.alias-limit", "aliases expand to more values than the limit",
           "if you trust the file, raise max_alias_values under [plugins.yaml] in the policy",
           offset}};
    }
    left_ -= weight;
    weight_ += weight;
  }

  uint64_t left_;
  uint64_t weight_ = 0; // of all nodes so far, with aliases expanded
  std::vector<uint64_t> anchor_weights_;
  std::vector<Open> open_;
};

} // namespace assay::yaml
