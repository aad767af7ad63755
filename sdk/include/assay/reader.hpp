#pragma once

#include <assay/plugin.hpp>
#include <assay/reader.h>
#include <assay/text_store.hpp>

#include <array>
#include <vector>

namespace assay::sdk {

// Gathers events into batches. Their text must be in the input, static, or from `keep`.
class EventWriter {
public:
  explicit EventWriter(const assay_event_sink* sink) : sink_(sink) {}

  // A copy that lasts until the next `add` has returned.
  assay_text keep(std::string_view value) { return text(store_.keep(value)); }

  void add(const assay_event& event) {
    events_[count_] = event;
    if (++count_ == batch_size) {
      flush();
    }
  }

  void flush() {
    proceed_if_ok(sink_->accept(sink_->state, events_.data(), count_));
    count_ = 0;
    store_.clear();
  }

private:
  static constexpr size_t batch_size = 256;

  const assay_event_sink* sink_;
  size_t count_ = 0;
  std::array<assay_event, batch_size> events_; // not a vector, so that `add` builds each in place
  TextStore store_;
};

using ReadFunction = void (*)(const Call&, EventWriter&);
using SplitFunction = std::vector<assay_range> (*)(const Call&, uint64_t target_bytes);
using ReadRangeFunction = void (*)(const Call&, assay_range, EventWriter&);

namespace detail {

template <typename Body>
assay_status write_events(const assay_call* call, const assay_event_sink* sink, Body&& body) {
  return guarded(call, [&] {
    EventWriter writer(sink);
    body(writer);
    writer.flush();
  });
}

template <ReadFunction Read>
assay_status read(const assay_call* call, const assay_event_sink* sink) {
  return write_events(call, sink, [&](EventWriter& writer) { Read(Call(call), writer); });
}

} // namespace detail

template <ReadFunction Read> Offer reader(std::string_view format) {
  static constexpr assay_reader table{sizeof table, detail::read<Read>, nullptr, nullptr};
  return {ASSAY_READER_ID, format, &table};
}

template <ReadFunction Read, SplitFunction Split, ReadRangeFunction ReadRange>
Offer splitting_reader(std::string_view format) {
  static constexpr assay_reader table{
      sizeof table, detail::read<Read>,
      [](const assay_call* call, uint64_t target_bytes, const assay_range_sink* sink) {
        return guarded(call, [&] {
          for (const assay_range& range : Split(Call(call), target_bytes)) {
            proceed_if_ok(sink->accept(sink->state, &range));
          }
        });
      },
      [](const assay_call* call, const assay_range* range, const assay_event_sink* sink) {
        return detail::write_events(
            call, sink, [&](EventWriter& writer) { ReadRange(Call(call), *range, writer); });
      }};
  return {ASSAY_READER_ID, format, &table};
}

} // namespace assay::sdk
