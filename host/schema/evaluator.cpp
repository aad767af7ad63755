#include "schema/evaluator.hpp"

#include "schema/walk.hpp"

namespace assay::schema {

[[noreturn]] void give_up(const Node& node, const Effort& effort) {
  if (effort.steps_left == 0) {
    throw BadSchema(fmt::format(
        "the schema at {} is applied to the same values too many times to give an answer; look "
        "for alternatives that repeat each other",
        node.place));
  }
  fail("the instance is nested too deeply to check: at {}, more than {} schemas apply within each "
       "other",
       node.place, max_depth);
}

bool Evaluator::accepts(const Node& node, const Value& value) const {
  Effort effort(node_count_, value, backtracking_);
  return Walk<false>(effort, nullptr).apply(node, value, nullptr);
}

void Evaluator::explain(const Node& node, const Value& value, Account& account) const {
  Effort effort(node_count_, value, backtracking_);
  ViolationLog ledger(account, options_);
  Walk<true>(effort, &ledger).apply(node, value, nullptr);
}

bool Evaluator::judge_member(const Node& node, const Value& object, const Value& member,
                             Account& account) const {
  Effort effort(node_count_, member, backtracking_);
  bool matched = false;
  if (Walk<false>(effort, nullptr).unnamed_rules(node, object, member, matched)) {
    return true;
  }
  matched = false;
  ViolationLog ledger(account, options_);
  Walk<true>(effort, &ledger).unnamed_rules(node, object, member, matched);
  return false;
}

Account Evaluator::account(const Node& node, const Value& value) const {
  Account account;
  if (!accepts(node, value)) {
    explain(node, value, account);
  }
  return account;
}

} // namespace assay::schema
