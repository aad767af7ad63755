// A long array or object is not kept. Each child is judged, as it ends, by every schema that may
// come to apply to it, and only the outcome stays.
#pragma once

#include "schema/node.hpp"
#include "schema/violation.hpp"

namespace assay::schema {

// What must be learnt about the children of one container.
struct FoldPlan {
  // For an array, those of its items; for an object, those of its own that test every member.
  Nodes item_schemas{};
  Nodes counted_only{};         // of those, the ones whose violations are never shown
  uint64_t head = 0;            // this many items at the start have schemas of their own, and stay
  const Node* unique = nullptr; // a schema that asks for unique items
  bool of_members = false;
  NameTable<bool> named{}; // the members that some schema names, which stay
};

// The plan for the last of `containers`, each of which holds the next; `schemas` may apply to the
// first. Nothing if some schema needs the whole container at once.
std::optional<FoldPlan> plan_fold(const Nodes& schemas,
                                  const std::vector<const Value*>& containers);

struct Fold {
  struct Tally {
    const Node* schema;
    bool explained;
    uint64_t failures = 0;
    Account account{};
  };

  explicit Fold(const FoldPlan& plan);

  const Tally& tally(const Node& schema) const;
  // Adds the items that follow these, keeping at most `limit` violations for each schema.
  void append(Fold later, size_t limit);

  uint64_t count = 0;
  uint64_t first_offset = 0;
  std::vector<Tally> tallies;
  std::vector<Fingerprint> fingerprints; // if the plan asks for unique items
};

} // namespace assay::schema
