#pragma once

#include "base/error.hpp"
#include "schema/fold.hpp"
#include "schema/schema.hpp"

namespace assay {
class Mask;
}

namespace assay::schema {

// Thrown instead of a verdict that would depend on a value marked as masked.
class MaskedValueTested : public Error {
public:
  MaskedValueTested(std::string_view field, std::string_view place)
      : Error(Kind::refused, fmt::format("the schema at {} tests the value of `{}`", place, field)),
        field_(field) {}
  // Throws the same refusal, with how the owner can lift `mask`.
  [[noreturn]] void explain(const Mask& mask) const;

private:
  std::string field_;
};

// Throws MaskedValueTested for a value that is masked or holds one that is.
[[noreturn]] void refuse_masked(const Node& node, const Value& value);

struct AccountOptions {
  size_t limit = SIZE_MAX; // on the violations that are kept
  // One violation for each fault: of alternatives only the closest, and no summaries.
  bool closest_only = false;
};

// Judges the values of one job, on any number of threads. Throws Error where no verdict can be
// reached.
class Evaluator {
public:
  Evaluator(const Schema& schema, AccountOptions options)
      : node_count_(schema.node_count()), options_(options) {}

  // Stops at the first fault.
  bool accepts(const Node& node, const Value& value) const;
  // Adds every fault to `account`.
  void explain(const Node& node, const Value& value, Account& account) const;
  Account account(const Node& node, const Value& value) const;

  // Whether a member that `node` does not name passes its keywords; if not, adds why to `account`.
  bool judge_member(const Node& node, const Value& object, const Value& member,
                    Account& account) const;

  size_t limit() const { return options_.limit; }

private:
  size_t node_count_;
  AccountOptions options_;
  mutable Backtracking backtracking_;
};

} // namespace assay::schema
