// What a baseline keeps of a column's values, so that drift can be measured.
#pragma once

#include "tables/table.hpp"

#include <functional>
#include <map>

namespace assay {
class Runner;
}

namespace assay::baseline {

// Adds to each unmasked one of an outline's `columns` what its type has of `odd`, `min`, `max`,
// `mean`, `deviation`, `counter`, `distinct` and `categories`.
void add_statistics(const Runner& runner, const tables::LoadedTable& table, Json& outline);

// The parts of that, for figures that were worked out elsewhere.
struct Numbers {
  uint64_t count;
  uint64_t distinct;
  bool is_unique_integer; // each row has another
  double least;
  double greatest;
  double mean;
  double deviation;
};
Json number_statistics(const Numbers& numbers);

constexpr uint64_t most_categories = 50;
using LabelCounts = std::map<std::string, uint64_t>;
// Of a column with `filled` cells that are not NULL. `counts` is called only if its values are few.
Json label_statistics(uint64_t distinct, uint64_t filled,
                      const std::function<LabelCounts()>& counts);

} // namespace assay::baseline
