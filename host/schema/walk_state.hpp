// What a walk over an instance keeps track of, beside its violations.
#pragma once

#include "schema/node.hpp"

#include <algorithm>

namespace assay::schema {

// Schemas applied within each other. This many fit the stack of any thread several times over.
constexpr uint32_t max_depth = 4000;

struct Effort {
  // More steps than this mean that the same schema meets the same value over and over.
  Effort(size_t node_count, const Value& value, Backtracking& shared)
      : steps_left(10'000'000 + 16 * node_count * value.extent), backtracking(shared) {}

  uint64_t steps_left;
  Backtracking& backtracking;
  uint32_t depth = 0;
};

// Throws the Error for whichever limit `effort` has reached.
[[noreturn]] void give_up(const Node& node, const Effort& effort);

// The children that some schema has evaluated, for `unevaluatedItems` and `unevaluatedProperties`.
struct Seen {
  bool all = false;
  std::vector<bool> marks;

  bool has(size_t index) const { return all || (index < marks.size() && marks[index]); }
  void mark(size_t index) {
    marks.resize(std::max(marks.size(), index + 1));
    marks[index] = true;
  }
  void merge(const Seen& other) {
    all = all || other.all;
    for (size_t index = other.marks.size(); index-- > 0;) {
      if (other.marks[index]) {
        mark(index);
      }
    }
  }
};

} // namespace assay::schema
