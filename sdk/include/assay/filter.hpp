#pragma once

#include <assay/filter.h>
#include <assay/plugin.hpp>

#include <span>

namespace assay::sdk {

class EventReader {
public:
  explicit EventReader(const assay_event_source* source) : source_(source) {}

  bool has_flag(uint32_t flag) const { return (source_->flags & flag) != 0; }

  // Valid until the next call, and empty at the end.
  std::span<const assay_event> next() const {
    const assay_event* events = nullptr;
    uint64_t count = 0;
    proceed_if_ok(source_->next(source_->state, &events, &count));
    return {events, count};
  }

private:
  const assay_event_source* source_;
};

class OutcomeWriter {
public:
  explicit OutcomeWriter(const assay_outcome_sink* sink) : sink_(sink) {}

  void give(uint32_t kind, std::string_view value, std::string_view masked_field = {},
            uint64_t line = 0) const {
    const assay_outcome outcome{sizeof outcome, kind, text(value), text(masked_field), line};
    proceed_if_ok(sink_->accept(sink_->state, &outcome));
  }

private:
  const assay_outcome_sink* sink_;
};

using ScriptFunction = void (*)(const Call&, const OutcomeWriter&);
using LoadFunction = void (*)(const Call&, const EventReader&);

namespace detail {

template <ScriptFunction Step>
assay_status script_step(const assay_call* call, const assay_outcome_sink* sink) {
  return guarded(call, [&] { Step(Call(call), OutcomeWriter(sink)); });
}

} // namespace detail

template <ScriptFunction Prepare, LoadFunction Load, ScriptFunction Run>
Offer filter(std::string_view language) {
  static constexpr assay_filter table{sizeof table, detail::script_step<Prepare>,
                                      [](const assay_call* call, const assay_event_source* source) {
                                        return guarded(
                                            call, [&] { Load(Call(call), EventReader(source)); });
                                      },
                                      detail::script_step<Run>};
  return {ASSAY_FILTER_ID, language, &table};
}

} // namespace assay::sdk
