#include "sql/sqlite/flow.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <utility>

namespace assay::sql {
namespace {

using Extent = Taint::Extent;

class TaintTracker {
public:
  TaintTracker(const Trace& trace, const Origins& origins)
      : trace_(trace), origins_(origins), derived_(trace.program.size()) {
    for (bool grew = true; std::exchange(grew, false);) {
      for (const auto& [address, use] : trace.uses) {
        for (size_t index = is_blind(use) ? 1 : 0; index < use.operands.size(); ++index) {
          const Taint taint = of(use.operands[index]);
          grew = grew || taint > derived_[address];
          derived_[address] = std::max(derived_[address], taint);
        }
      }
    }
  }

  Taint of(const Makers& makers) const {
    Taint taint;
    for (const Maker& maker : makers) {
      taint = std::max(taint, of(maker));
    }
    return taint;
  }

  void judge(const Use& use, Flow& flow) const {
    const Instruction& step = trace_.program[use.address];
    // SQLite tests a loaded table's rows against the keys that it gave the table.
    if (origins_.functions.contains(step.function()) || origins_.tables.contains(step.p4)) {
      return;
    }
    if ((use.kind == Use::Kind::equal || use.kind == Use::Kind::grouping) &&
        std::ranges::all_of(use.operands, [&](const Makers& each) { return are_tokens(each); })) {
      return;
    }
    for (size_t index = 0; index < use.operands.size(); ++index) {
      const Taint taint = of(use.operands[index]);
      // Only a placeholder hides whether a value is NULL, and a token hides its type.
      const bool is_harmless =
          (use.kind == Use::Kind::presence || (index == 0 && is_blind(use))) &&
          (!taint.is_whole() || (taint.extent == Extent::token && step.opcode != "IsType" &&
                                 (step.function().empty() || step.function() == "count")));
      const bool keeps_groups = use.kind == Use::Kind::grouping && taint.extent == Extent::spans &&
                                origins_.spans_are_tokens;
      flow.computed_on = std::max(flow.computed_on, is_harmless || keeps_groups ? Taint{} : taint);
    }
  }

private:
  Taint of(const Maker& maker) const {
    const Instruction& step = trace_.program[maker.address];
    if (const auto found = origins_.functions.find(step.function());
        found != origins_.functions.end()) {
      return found->second;
    }
    if (const auto found = origins_.tables.find(step.p4);
        maker.column >= 0 && found != origins_.tables.end()) {
      return found->second.at(maker.column);
    }
    return derived_[maker.address];
  }

  bool are_tokens(const Makers& makers) const {
    return std::ranges::all_of(makers,
                               [&](const Maker& each) { return of(each).extent == Extent::token; });
  }

  // Whether it is a function whose result holds nothing that is masked in its first argument.
  bool is_blind(const Use& use) const {
    const std::string name = trace_.program[use.address].function();
    return name == "count" || name == "typeof" ||
           (origins_.json_is_guarded && contains({"json_extract", "->", "->>"}, name));
  }

  const Trace& trace_;
  const Origins& origins_;
  std::vector<Taint> derived_; // by address: from the operands of each instruction
};

} // namespace

Flow flow_of(const Trace& trace, const Origins& origins) {
  const TaintTracker tracker(trace, origins);
  Flow flow;
  for (const auto& [address, use] : trace.uses) {
    tracker.judge(use, flow);
  }
  for (const Makers& result : trace.results) {
    flow.results.push_back(tracker.of(result));
  }
  return flow;
}

} // namespace assay::sql
