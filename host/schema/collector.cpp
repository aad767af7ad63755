#include "schema/collector.hpp"

#include "base/error.hpp"

#include <array>

namespace assay::schema {
namespace {

constexpr size_t values_before_folding = 4096;
constexpr size_t never = SIZE_MAX;

constexpr std::array event_kinds{Kind::null,   Kind::boolean, Kind::boolean,
                                 Kind::number, Kind::string,  Kind::array,
                                 Kind::array,  Kind::object,  Kind::object};

} // namespace

Collector::Collector(const Evaluator& evaluator, const FoldPlan& plan, std::string_view input,
                     bool hides_all)
    : evaluator_(evaluator), input_(input), hides_all_(hides_all), values_(1) {
  open_.push_back({0, never, &foldings_.emplace_back(Folding{Fold(plan), plan, 0, 1})});
}

[[gnu::always_inline]] inline const char* Collector::lasting(assay_text text) {
  const uintptr_t offset =
      reinterpret_cast<uintptr_t>(text.data) - reinterpret_cast<uintptr_t>(input_.data());
  return offset < input_.size() || text.size == 0
             ? text.data
             : texts_.emplace_back(text.data, text.size).data();
}

[[gnu::always_inline]] inline void Collector::complete(size_t at) {
  const Open& parent = open_.back();
  if (parent.folding != nullptr) {
    kinds_ |= parent.at == 0 ? bit(values_[at].kind) : 0;
    if (fold(*parent.folding, at)) {
      return;
    }
  }
  Value& container = values_[parent.at];
  ++container.size;
  if (values_[at].flags != 0) {
    container.flags |= Value::holds_masked;
  }
  if (values_.size() >= parent.fold_from) [[unlikely]] {
    start_folding();
  }
}

[[gnu::always_inline]] inline void Collector::add(const assay_event& event, bool is_masked) {
  if (event.kind >= event_kinds.size() || (event.text.size | event.key.size) > UINT32_MAX) {
    fail("a value is over 4 GB, or of a kind that JSON Schema does not know");
  }
  const size_t at = values_.size();
  Value& value = values_.emplace_back();
  value.key_data = lasting(event.key);
  value.key_size = static_cast<uint32_t>(event.key.size);
  value.offset = event.begin;
  value.extent = 1;
  value.kind = event_kinds[event.kind];
  const uint64_t key_distance = event.begin - event.key_begin;
  value.key_distance = key_distance <= UINT16_MAX ? static_cast<uint16_t>(key_distance) : 0;
  if (is_masked) {
    value.flags = Value::masked;
  }
  if (value.is_container()) {
    value.fold = nullptr;
    Open& open = open_.emplace_back();
    open.at = at;
    open.fold_from = at + values_before_folding;
    return;
  }
  if (value.kind >= Kind::number) {
    value.text_data = lasting(event.text);
    value.size = static_cast<uint32_t>(event.text.size);
  } else {
    value.size = event.kind == ASSAY_EVENT_TRUE ? 1 : 0;
  }
  complete(at);
}

void Collector::accept(const MarkedEvents& marked) {
  const EventMark* marks = marked.marks;
  for (const assay_event& event : marked.events) {
    const bool is_masked = marks != nullptr ? marks++->field != nullptr : hides_all_;
    if (event.kind != ASSAY_EVENT_ARRAY_END && event.kind != ASSAY_EVENT_OBJECT_END) {
      add(event, is_masked);
      continue;
    }
    if (is_whole()) {
      fail("the reader closed a container that it had not opened");
    }
    const size_t at = open_.back().at;
    open_.pop_back();
    values_[at].extent = static_cast<uint32_t>(values_.size() - at);
    complete(at);
  }
}

void Collector::start_folding() {
  std::vector<const Value*> containers;
  for (size_t depth = 1; depth < open_.size(); ++depth) {
    containers.push_back(&values_[open_[depth].at]);
  }
  const FoldPlan& outermost = foldings_.front().plan;
  auto plan =
      outermost.unique == nullptr ? plan_fold(outermost.item_schemas, containers) : std::nullopt;
  Open& open = open_.back();
  Value& container = values_[open.at];
  if (plan && container.size < plan->head) {
    open.fold_from = values_.size() + values_before_folding;
    return;
  }
  open.fold_from = never;
  // A masked container that a schema looks into stays whole, so that the refusal can name it.
  if (plan && ((container.flags & Value::masked) == 0 ||
               (plan->item_schemas.empty() && plan->unique == nullptr))) {
    open.folding = &foldings_.emplace_back(
        Folding{Fold(*plan), std::move(*plan), texts_.size(), foldings_.size() + 1});
    container.fold = &open.folding->fold;
  }
}

bool Collector::fold(Folding& folding, size_t at) {
  const Value& item = values_[at];
  if (folding.plan.of_members && folding.plan.named.find(item.key()) != nullptr) {
    folding.text_count = texts_.size();
    folding.folding_count = foldings_.size();
    return false;
  }
  Fold& fold = folding.fold;
  for (Fold::Tally& tally : fold.tallies) {
    if (folding.plan.of_members) {
      tally.failures +=
          evaluator_.judge_member(*tally.schema, values_[open_.back().at], item, tally.account) ? 0
                                                                                                : 1;
      continue;
    }
    if (evaluator_.accepts(*tally.schema, item)) {
      continue;
    }
    ++tally.failures;
    size_t first_new = tally.account.kept.size();
    if (tally.explained) {
      evaluator_.explain(*tally.schema, item, tally.account);
    }
    for (; first_new < tally.account.kept.size(); ++first_new) {
      tally.account.kept[first_new].item = fold.count;
    }
  }
  if (folding.plan.unique != nullptr) {
    if (item.flags != 0) {
      refuse_masked(*folding.plan.unique, item);
    }
    fold.fingerprints.push_back(fingerprint(item));
  }
  fold.first_offset = fold.count++ == 0 ? item.offset : fold.first_offset;
  values_.resize(at);
  texts_.resize(folding.text_count);
  while (foldings_.size() > folding.folding_count) {
    foldings_.pop_back();
  }
  return true;
}

} // namespace assay::schema
