#include "schema/violation_log.hpp"

#include "schema/uri.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace assay::schema {

std::string ViolationLog::pointer() const {
  std::string text;
  for (const Step& step : path_) {
    text +=
        step.member != nullptr ? pointer_step(step.member->key()) : fmt::format("/{}", step.index);
  }
  return text;
}

Violation* ViolationLog::add(const Node& node, const Value& value, std::string_view keyword,
                             Detail detail) {
  ++account_->total;
  if (!has_room()) {
    return nullptr;
  }
  const uint64_t offset = detail.at_key != nullptr
                              ? detail.at_key->offset - detail.at_key->key_distance
                              : (detail.at != nullptr ? detail.at->offset : value.offset);
  return &account_->kept.emplace_back(Violation{.node = &node,
                                                .keyword = keyword,
                                                .path = pointer(),
                                                .offset = offset,
                                                .found = value.kind,
                                                .name = std::string(detail.name),
                                                .trigger = std::string(detail.trigger),
                                                .numbers = std::move(detail.numbers)});
}

void ViolationLog::add(const Value& container, const Fold::Tally& tally) {
  account_->total += tally.account.total;
  for (const Violation& violation : tally.account.kept) {
    if (has_room()) {
      const std::string step =
          container.kind == Kind::array ? fmt::format("/{}", container.size + violation.item) : "";
      account_->kept.emplace_back(violation).path = pointer() + step + violation.path;
    }
  }
}

void ViolationLog::add_unmatched(const Node& node, const Value& value, std::string_view keyword,
                                 const Nodes& alternatives,
                                 const std::function<void(const Node&)>& walk) {
  // Walking every alternative at every level would take exponential time.
  constexpr int levels_in_full = 2;
  const std::vector<Closeness> ranking = rank_alternatives(alternatives, value);
  const int best = ranking.empty() ? -1 : ranking.front().score;
  if (closest_only() && best < 0) {
    add(node, value, keyword);
    return;
  }

  struct Branch {
    Closeness closeness;
    Account account;
  };
  std::vector<Branch> branches;
  branches.reserve(ranking.size());
  Account* const outer = account_;
  const size_t limit = std::exchange(options_.limit, options_.limit - outer->kept.size());
  const bool in_full = open_choices_++ < levels_in_full;
  for (const Closeness& closeness : ranking) {
    if (branches.empty() || (in_full && (!closest_only() || closeness.score == best))) {
      account_ = &branches.emplace_back(Branch{closeness, {}}).account;
      walk(*alternatives[closeness.index]);
    }
  }
  --open_choices_;
  options_.limit = limit;
  account_ = outer;

  std::stable_sort(branches.begin(), branches.end(), [](const Branch& left, const Branch& right) {
    return std::pair(-left.closeness.score, left.account.total) <
           std::pair(-right.closeness.score, right.account.total);
  });
  branches.resize(closest_only() ? 1 : branches.size());
  const size_t first = outer->kept.size();
  for (Branch& branch : branches) {
    outer->total += branch.account.total;
    for (Violation& violation : branch.account.kept) {
      violation.choice = violation.choice.empty() ? keyword : violation.choice;
      if (has_room()) {
        outer->kept.push_back(std::move(violation));
      }
    }
  }
  Violation* summary = closest_only() ? nullptr : add(node, value, keyword);
  if (summary != nullptr && best >= 0) {
    Violation cause = outer->kept[first];
    cause.path.erase(0, summary->path.size());
    summary->closest_index = branches.front().closeness.index;
    summary->closest = std::make_shared<Violation>(std::move(cause));
  }
}

} // namespace assay::schema
