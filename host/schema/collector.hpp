#pragma once

#include "masks/event_marker.hpp"
#include "schema/evaluator.hpp"

#include <deque>
#include <span>

namespace assay::schema {

// Builds values from a reader's events and judges each top-level one as it ends, as an item of one
// Fold. Long containers within are folded too, so memory follows the size of a record.
class Collector {
public:
  // Text within `input` is borrowed. With `hides_all`, every value counts as masked.
  Collector(const Evaluator& evaluator, const FoldPlan& plan, std::string_view input,
            bool hides_all);

  // Its `marks` may be null.
  void accept(const MarkedEvents& marked);
  // Whether every value that began has ended.
  bool is_whole() const { return open_.size() == 1; }
  // Those of the top-level values, as bits.
  uint8_t kinds() const { return kinds_; }
  Fold take() { return std::move(foldings_.front().fold); }

private:
  struct Folding {
    Fold fold;
    FoldPlan plan;
    // What to keep when an item is dropped.
    size_t text_count;
    size_t folding_count;
  };
  struct Open {
    size_t at;
    size_t fold_from; // how many values there must be before folding is tried
    Folding* folding = nullptr;
  };

  void add(const assay_event& event, bool is_masked);
  void complete(size_t at);
  void start_folding();
  // Returns whether the value at `at` was judged and dropped.
  bool fold(Folding& folding, size_t at);
  const char* lasting(assay_text text);

  const Evaluator& evaluator_;
  std::string_view input_;
  bool hides_all_;
  uint8_t kinds_ = 0;
  std::vector<Value> values_; // the first stands for the run of top-level values
  std::vector<Open> open_;
  std::deque<std::string> texts_;
  std::deque<Folding> foldings_;
};

} // namespace assay::schema
