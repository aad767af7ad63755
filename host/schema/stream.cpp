#include "schema/stream.hpp"

#include "base/error.hpp"
#include "loader/library.hpp"
#include "loader/sinks.hpp"
#include "os/parallel.hpp"
#include "schema/collector.hpp"
#include "workers/documents.hpp"

#include <assay/plugin.hpp>

#include <map>

namespace assay::schema {
namespace {

constexpr uint64_t range_bytes = uint64_t{1} << 20U;
constexpr size_t max_document_depth = 1000;

const assay_reader& reader_of(const Catalog& catalog, const Offering& format) {
  if (!format.offers("reader")) {
    fail("a JSON Schema cannot be applied to the {} format, which has no reader", format.name);
  }
  return load_table<assay_reader>(catalog, format, ASSAY_READER_ID);
}

// The first record names the cells of the rest, so they cannot be read apart.
struct RecordsAreRows {};

// Folds the top-level values of each range in order, or of the whole input if there are no ranges.
Fold fold_ranges(Reading& reading, const std::vector<assay_range>& ranges,
                 const Evaluator& evaluator, const FoldPlan& plan, Untestable hidden,
                 uint8_t& kinds) {
  Fold whole(plan);
  std::mutex mutex;
  std::map<uint64_t, Fold> early;
  uint64_t next = 0;
  const auto fold_range = [&](uint64_t index, uint32_t /*lane*/) {
    Collector collector(evaluator, plan, reading.call().input().bytes(), hidden.all);
    const std::unique_ptr<EventMarker> marker(
        hidden.mask != nullptr ? new EventMarker(hidden.mask->marker()) : nullptr);
    sdk::proceed_if_ok(reading.read(ranges.empty() ? nullptr : &ranges[index], [&](auto events) {
      collector.accept(marker ? marker->mark(events) : MarkedEvents{events, nullptr});
      if (marker && !ranges.empty() && marker->has_top_level_header()) {
        throw RecordsAreRows{};
      }
      reading.show_life();
    }));
    if (!collector.is_whole() && !reading.is_damaged()) {
      fail("{}: the reader stopped inside a value", reading.call().input().name());
    }
    const std::lock_guard lock(mutex);
    kinds |= collector.kinds();
    early.emplace(index, collector.take());
    for (; early.contains(next); early.erase(next++)) {
      whole.append(std::move(early.at(next)), evaluator.limit());
    }
  };
  try {
    parallel_for(std::max<size_t>(ranges.size(), 1), fold_range);
  } catch (const sdk::Interrupted& interrupted) {
    reading.call().finish(interrupted.status);
  }
  reading.call().finish(ASSAY_OK);
  return whole;
}

Judgement judge_ranges(Reading& reading, std::vector<assay_range> ranges,
                       const Evaluator& evaluator, const Node& node, Untestable hidden) {
  uint8_t kinds = 0;
  if (!ranges.empty() && !reading.has_records()) {
    Value array{};
    array.kind = Kind::array;
    array.extent = 1;
    array.offset = ranges.front().begin;
    if (const auto plan = plan_fold({&node}, {&array}); plan && plan->head == 0) {
      const Fold items = fold_ranges(reading, ranges, evaluator, *plan, hidden, kinds);
      array.fold = &items;
      Judgement judgement{evaluator.account(node, array), 1, bit(Kind::array)};
      for (Violation& violation : judgement.account.kept) {
        violation.item = 0;
      }
      return judgement;
    }
    ranges.clear();
  }
  Fold documents =
      fold_ranges(reading, ranges, evaluator, {.item_schemas = {node.direct}}, hidden, kinds);
  return {std::move(documents.tallies.front().account), documents.count, kinds};
}

Json json_of(const assay_event& event) {
  switch (event.kind) {
  case ASSAY_EVENT_ARRAY_BEGIN:
    return Json::array();
  case ASSAY_EVENT_OBJECT_BEGIN:
    return Json::object();
  case ASSAY_EVENT_STRING:
    return sdk::view(event.text);
  case ASSAY_EVENT_NUMBER:
    if (sdk::view(event.text).ends_with("inf") || sdk::view(event.text) == "nan") {
      fail("a schema cannot hold an infinity or NaN, which JSON lacks");
    }
    return Json::number(std::string(sdk::view(event.text)));
  default:
    return event.kind == ASSAY_EVENT_NULL ? Json() : Json(event.kind == ASSAY_EVENT_TRUE);
  }
}

} // namespace

Reading::Reading(const PluginEnvironment& environment, const Offering& format, const Input& input,
                 const Json& options)
    : reader_(reader_of(environment.catalog(), format)),
      has_records_(format.details["records"].is_true()),
      call_(environment, format, input, options) {}

bool Reading::is_damaged() {
  return call_.findings().total(Severity::error) + call_.findings().total(Severity::unchecked) > 0;
}

void Reading::require_intact() {
  if (is_damaged()) {
    const Finding first = call_.findings().located(call_.input()).front();
    fail("{}:{}:{}: {}{}{}", call_.input().name(), first.line, first.column, first.message,
         first.help.empty() ? "" : "; ", first.help);
  }
}

std::vector<assay_range> Reading::split() {
  std::vector<assay_range> ranges;
  if (reader_.split == nullptr || call_.input().bytes().size() <= range_bytes) {
    return ranges;
  }
  Receiver receiver(call_, [&](const assay_range* range) { ranges.push_back(*range); });
  const auto sink = receiver.sink<assay_range_sink>();
  call_.finish(reader_.split(call_.abi(), range_bytes, &sink));
  return ranges;
}

assay_status Reading::read(const assay_range* range, const Listener& listener) {
  Receiver receiver(call_, [&](const assay_event* events, uint64_t count) {
    listener({events, count});
  });
  const auto sink = receiver.sink<assay_event_sink>();
  return range != nullptr ? reader_.read_range(call_.abi(), range, &sink)
                          : reader_.read(call_.abi(), &sink);
}

const Offering& json_format(const Catalog& catalog) {
  const Offering* format = find_named(catalog.formats(), "json");
  if (format == nullptr) {
    fail("no plugin offers the json format; reinstall Assay's bundled plugins");
  }
  return *format;
}

Judgement judge(Reading& reading, const Evaluator& evaluator, const Node& node, Untestable hidden) {
  try {
    return judge_ranges(reading, reading.split(), evaluator, node, hidden);
  } catch (const RecordsAreRows&) {
    return judge_ranges(reading, {}, evaluator, node, hidden);
  }
}

Json read_document(Reading& reading) {
  const Input& input = reading.call().input();
  Json documents = Json::array();
  std::vector<Json*> open{&documents};
  const auto add = [&](const assay_event& event) {
    if (event.kind == ASSAY_EVENT_ARRAY_END || event.kind == ASSAY_EVENT_OBJECT_END) {
      open.resize(std::max<size_t>(open.size() - 1, 1));
      return;
    }
    Json& parent = *open.back();
    Json& value =
        parent.is_array()
            ? parent.push(json_of(event))
            : parent.members()
                  .emplace_back(Json::Member{std::string(sdk::view(event.key)), json_of(event)})
                  .value;
    if (value.is_array() || value.is_object()) {
      open.push_back(&value);
    }
    if (open.size() > max_document_depth) {
      fail("{}: it is nested more than {} levels deep", input.name(), max_document_depth);
    }
  };
  reading.call().finish(reading.read(
      nullptr, [&](auto events) { std::for_each(events.begin(), events.end(), add); }));
  reading.require_intact();
  if (documents.items().size() != 1) {
    fail("{}: it holds {} documents, and a schema is one", input.name(), documents.items().size());
  }
  return std::move(documents.items().front());
}

} // namespace assay::schema
