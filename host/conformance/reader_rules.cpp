#include "base/digest.hpp"
#include "conformance/interfaces.hpp"

#include <assay/plugin.hpp>
#include <assay/reader.h>

#include <span>

namespace assay::conformance {
namespace {

// Small, so that even a short sample is split.
constexpr uint64_t run_bytes = 64;

struct EventWatcher {
  void see(const assay_event* events, uint64_t count) {
    for (const assay_event& event : std::span(events, count)) {
      trial.require(event.kind <= ASSAY_EVENT_OBJECT_END, "an event's kind is unknown");
      trial.require(event.begin <= event.end && event.end <= trial.input_size() &&
                        event.key_begin <= trial.input_size(),
                    "an event's span lies outside the input");
      if (event.kind == ASSAY_EVENT_ARRAY_END || event.kind == ASSAY_EVENT_OBJECT_END) {
        close(event);
      } else {
        start_value(event);
      }
    }
  }

  void close(const assay_event& event) {
    if (trial.require(!open.empty() && open.back() + 1 == event.kind,
                      "an event ends a container that is not the open one")) {
      open.pop_back();
    }
  }

  void start_value(const assay_event& event) {
    const bool is_member = !open.empty() && open.back() == ASSAY_EVENT_OBJECT_BEGIN;
    trial.require((event.key.data != nullptr) == is_member,
                  "an object's members, and nothing else, must have a key");
    const bool has_text = event.kind == ASSAY_EVENT_NUMBER || event.kind == ASSAY_EVENT_STRING;
    const std::string_view text = has_text ? sdk::view(event.text) : "";
    trial.require(event.kind != ASSAY_EVENT_NUMBER || is_json_number(text) || text == "inf" ||
                      text == "-inf" || text == "nan",
                  "a number is not in JSON's syntax");
    // Which values the records of a run are nested in depends on how they are read.
    if (open.size() >= record_depth) {
      records = quick_hash(text, quick_hash(sdk::view(event.key), records + event.kind));
    }
    if (event.kind == ASSAY_EVENT_ARRAY_BEGIN || event.kind == ASSAY_EVENT_OBJECT_BEGIN) {
      open.push_back(event.kind);
    }
  }

  bool ended(std::string_view function, assay_status status) {
    return trial.completed(function, status) && !trial.found_damage() &&
           trial.require(open.empty(), "a container is never ended, and no error is reported");
  }

  Trial& trial;
  size_t record_depth;
  std::vector<uint32_t> open{};
  uint64_t records = 0; // a hash of them all
};

struct RangeWatcher {
  void see(const assay_range* range) {
    if (trial.require(range->begin >= (ranges.empty() ? 0 : ranges.back().end) &&
                          range->begin <= range->end && range->end <= trial.input_size(),
                      "`split` yields runs that overlap or lie outside the input")) {
      ranges.push_back(*range);
    }
  }

  Trial& trial;
  std::vector<assay_range> ranges{};
};

void read_in_runs(Trial& trial, const assay_reader& reader, uint64_t records_of_whole) {
  RangeWatcher runs{trial};
  const assay_range_sink range_sink{sizeof range_sink, &runs, show_to<RangeWatcher>};
  if (!trial.completed("split", reader.split(trial.abi(), run_bytes, &range_sink))) {
    return;
  }
  EventWatcher watcher{trial, 0};
  const assay_event_sink sink{sizeof sink, &watcher, show_to<EventWatcher>};
  for (const assay_range& range : runs.ranges) {
    if (!watcher.ended("read_range", reader.read_range(trial.abi(), &range, &sink))) {
      trial.require(!trial.found_damage(), "`read_range` reports an error where `read` has none");
      return;
    }
  }
  trial.require(runs.ranges.empty() || watcher.records == records_of_whole,
                "`read_range` and `read` deliver different records");
}

} // namespace

void exercise_reader(Trial& trial, const void* table) {
  const auto& reader = *static_cast<const assay_reader*>(table);
  if (!trial.require(reader.read != nullptr, "`read` is NULL") ||
      !trial.require((reader.split == nullptr) == (reader.read_range == nullptr),
                     "`split` and `read_range` must be given together")) {
    return;
  }
  EventWatcher watcher{trial, trial.offering().details["records"].is_true() ? 0U : 1U};
  const assay_event_sink sink{sizeof sink, &watcher, show_to<EventWatcher>};
  if (watcher.ended("read", reader.read(trial.abi(), &sink)) && reader.split != nullptr) {
    read_in_runs(trial, reader, watcher.records);
  }
  trial.absorb(watcher.records);
}

} // namespace assay::conformance
