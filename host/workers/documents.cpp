#include "workers/documents.hpp"

#include "base/text.hpp"
#include "loader/library.hpp"
#include "masks/embedded_json.hpp"
#include "masks/labels.hpp"
#include "policy/reading.hpp"

#include <assay/plugin.hpp>
// A call would cost more than hashing a key does.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>

namespace assay {
namespace {

// Gathers the bytes of every value under a masked key.
class HiddenRanges {
public:
  HiddenRanges(const Mask& mask, const Json& facts, const std::vector<assay_range>& wanted)
      : keys_(mask), labels_(mask, facts), wanted_(wanted) {}

  void add(const assay_event& event) {
    const bool is_inside = depth_ > 0;
    if (!is_inside && keys_.hiding(event).empty() &&
        (event.key.data == nullptr || labels_.over(sdk::view(event.key)) == nullptr)) {
      return;
    }
    // Keys within a masked value are part of it.
    const uint64_t begin = is_inside ? std::min(event.key_begin, event.begin) : event.begin;
    if (event.kind == ASSAY_EVENT_ARRAY_BEGIN || event.kind == ASSAY_EVENT_OBJECT_BEGIN) {
      ++depth_;
    } else if (event.kind == ASSAY_EVENT_ARRAY_END || event.kind == ASSAY_EVENT_OBJECT_END) {
      --depth_;
    }
    if ((event.flags & ASSAY_EVENT_IS_COPY) != 0) {
      keep({begin, event.end});
    } else if (begin < event.end) {
      open_ = {std::min(open_.begin, begin), std::max(open_.end, event.end)};
    }
    if (depth_ == 0) {
      keep(std::exchange(open_, nothing));
    }
  }

  // Bytes that may hold fields, but whose keys the reader cannot tell.
  void add_unkeyed(const Json& ranges) {
    for (const Json& range : ranges.items()) {
      keep({range["begin"].count(), range["end"].count()});
    }
  }

  std::vector<assay_range> merged() {
    std::sort(ranges_.begin(), ranges_.end(),
              [](const auto& left, const auto& right) { return left.begin < right.begin; });
    std::vector<assay_range> apart;
    for (const assay_range& range : ranges_) {
      if (!apart.empty() && range.begin <= apart.back().end) {
        apart.back().end = std::max(apart.back().end, range.end);
      } else {
        apart.push_back(range);
      }
    }
    return apart;
  }

private:
  static constexpr assay_range nothing{UINT64_MAX, 0};

  void keep(assay_range range) {
    const auto overlaps = [&](const assay_range& other) {
      return range.begin <= other.end && other.begin <= range.end;
    };
    if (range.begin < range.end &&
        (wanted_.empty() || std::any_of(wanted_.begin(), wanted_.end(), overlaps))) {
      ranges_.push_back(range);
    }
  }

  MaskedKeys keys_;
  MaskedLabels labels_;
  const std::vector<assay_range>& wanted_;
  uint64_t depth_ = 0;
  assay_range open_ = nothing;
  std::vector<assay_range> ranges_;
};

} // namespace

Identity identify(const Catalog& catalog, const Input& input) {
  return catalog.identify(without_backup_suffix(input.name()), input.bytes());
}

void read_events(const Catalog& catalog, const Offering& format, PluginCall& call,
                 const std::function<void(std::span<const assay_event>)>& accept) {
  auto deliver = [&](const assay_event* events, uint64_t count) {
    return call.shield([&] { accept({events, count}); });
  };
  const assay_event_sink sink{sizeof sink, &deliver,
                              [](void* state, const assay_event* events, uint64_t count) {
                                return (*static_cast<decltype(deliver)*>(state))(events, count);
                              }};
  call.finish(load_table<assay_reader>(catalog, format, ASSAY_READER_ID).read(call.abi(), &sink));
}

bool may_evade_mask(const JobContext& context, const Input& input, const Json& reading) {
  if (context.mask().empty() || context.policy().audience() != Audience::client) {
    return false;
  }
  const Json owners = ReadingRules(context.policy(), {}).for_file(input.name());
  const auto encoding_of = [](const Json& options) {
    return options.has("encoding") ? ascii_lower(options["encoding"].text()) : "utf-8";
  };
  // A wrong encoding scrambles the names, and the values can be unscrambled.
  return (reading.has("encoding") && encoding_of(reading) != encoding_of(owners)) ||
         std::ranges::any_of(std::array{"delimiter", "quote", "header_row"},
                             [&](const char* option) { return reading[option] != owners[option]; });
}

bool MaskedKeys::hides(std::string_view key) {
  if (mask_.empty()) {
    return false;
  }
  Answer& answer = answers_[XXH3_64bits(key.data(), key.size()) & (answers_.size() - 1)];
  if (answer.key == key) {
    return answer.hidden;
  }
  constexpr size_t most_answers = 4096;
  const bool hidden = mask_.hides(key);
  if (!answer.key.empty() && answers_.size() < most_answers) {
    answers_.assign(answers_.size() * 4, {});
  } else {
    answer = {std::string(key), hidden};
  }
  return hidden;
}

std::string MaskedKeys::hiding(const assay_event& event) {
  if (event.key.data != nullptr && hides(sdk::view(event.key))) {
    return std::string(sdk::view(event.key));
  }
  const std::string_view text = event.kind == ASSAY_EVENT_STRING ? sdk::view(event.text) : "";
  return !mask_.empty() && starts_as_json(text)
             ? key_within(text, [this](std::string_view key) { return hides(key); })
             : std::string();
}

std::optional<MaskedText> MaskedText::of(const JobContext& context, const Offering* format,
                                         const Input& input, Json reading,
                                         const std::vector<assay_range>& wanted) {
  MaskedText text;
  text.bytes_ = input.bytes();
  if (context.mask().empty() || (format != nullptr && format->details["free_text"].is_true())) {
    return text;
  }
  if (format == nullptr || !format->offers("reader") || may_evade_mask(context, input, reading)) {
    return std::nullopt;
  }
  reading.erase("encoding");
  PluginCall call(context, *format, input, reading);
  HiddenRanges hidden(context.mask(), call.facts(), wanted);
  read_events(context.catalog(), *format, call, [&](std::span<const assay_event> events) {
    for (const assay_event& event : events) {
      hidden.add(event);
    }
  });
  if (call.findings().has_faults()) {
    return std::nullopt;
  }
  hidden.add_unkeyed(call.facts()["unkeyed"]);
  text.hidden_ = hidden.merged();
  return text;
}

std::vector<assay_range>::const_iterator MaskedText::first_ending_after(uint64_t offset) const {
  return std::partition_point(hidden_.begin(), hidden_.end(),
                              [&](const assay_range& range) { return range.end <= offset; });
}

bool MaskedText::touches_masked(uint64_t begin, uint64_t end) const {
  const auto range = first_ending_after(begin);
  return range != hidden_.end() && range->begin < std::max(end, begin + 1);
}

std::string MaskedText::show(uint64_t begin, uint64_t end) const {
  std::string shown;
  for (auto range = first_ending_after(begin);
       begin < end && range != hidden_.end() && range->begin < end; ++range) {
    shown += bytes_.substr(begin, range->begin - std::min(begin, range->begin));
    shown += Mask::placeholder;
    begin = range->end;
  }
  if (begin < end) {
    shown += bytes_.substr(begin, end - begin);
  }
  return shown;
}

} // namespace assay
