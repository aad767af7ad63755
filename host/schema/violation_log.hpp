#pragma once

#include "schema/evaluator.hpp"

namespace assay::schema {

// What a violation says beyond its keyword.
struct Detail {
  std::string_view name{};
  std::string_view trigger{};
  std::vector<uint64_t> numbers{};
  const Value* at_key = nullptr; // the member whose key is at fault
  const Value* at = nullptr;     // the item that is at fault
};

// Writes down violations while an instance is walked.
class ViolationLog {
public:
  ViolationLog(Account& account, AccountOptions options) : account_(&account), options_(options) {}

  bool closest_only() const { return options_.closest_only; }

  void enter(const Value& parent, const Value& child, uint64_t index) {
    path_.push_back({parent.kind == Kind::object ? &child : nullptr, index});
  }
  void leave() { path_.pop_back(); }

  // Returns the violation if it is kept.
  Violation* add(const Node& node, const Value& value, std::string_view keyword,
                 Detail detail = {});
  // Adds what was found in the folded children of `container`.
  void add(const Value& container, const Fold::Tally& tally);

  // Reports that `value` matches none of `alternatives`. `walk` explains one of them to this
  // ledger.
  void add_unmatched(const Node& node, const Value& value, std::string_view keyword,
                     const Nodes& alternatives, const std::function<void(const Node&)>& walk);

private:
  struct Step {
    const Value* member;
    uint64_t index;
  };

  std::string pointer() const;
  bool has_room() const { return account_->kept.size() < options_.limit; }

  Account* account_;
  AccountOptions options_;
  std::vector<Step> path_;
  int open_choices_ = 0;
};

} // namespace assay::schema
