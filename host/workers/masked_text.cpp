#include "workers/masked_text.hpp"

#include "base/text.hpp"
#include "masks/text_file_masker.hpp"
#include "workers/reading_guard.hpp"

#include <assay/plugin.hpp>

#include <algorithm>

namespace assay {
namespace {

using Ranges = std::vector<assay_range>;

constexpr size_t npos = std::string_view::npos;

Ranges merged(Ranges ranges) {
  std::ranges::sort(ranges, {}, &assay_range::begin);
  Ranges apart;
  for (const assay_range& range : ranges) {
    if (!apart.empty() && range.begin <= apart.back().end) {
      apart.back().end = std::max(apart.back().end, range.end);
    } else {
      apart.push_back(range);
    }
  }
  return apart;
}

size_t occurrences(std::string_view text, std::string_view part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != npos; at = text.find(part, at + part.size())) {
    ++count;
  }
  return count;
}

// Gathers the bytes of all that is masked.
class HiddenRanges {
public:
  // A span may start well before the bytes that are shown.
  HiddenRanges(const JobContext& context, const Mask& mask, std::string_view bytes, Ranges wanted)
      : context_(context), mask_(mask), bytes_(bytes) {
    for (assay_range& range : wanted) {
      range.begin -= std::min<uint64_t>(range.begin, LineMasker::longest_key);
      range.end = std::min<uint64_t>(range.end + LineMasker::longest_key, bytes.size());
    }
    regions_ = wanted.empty() ? Ranges{{0, bytes.size()}} : merged(std::move(wanted));
  }

  void add(const assay_event& event, const EventMark& mark) {
    if (!opens(event) && !closes(event) && is_wanted({event.begin, event.end})) {
      scalars_.push_back({event.begin, event.end});
    }
    if (mark.partial != nullptr) {
      add_parts(event, mark.partial->parts);
    } else if (mark.field != nullptr) {
      add_whole(event, mark);
    }
  }

  void keep(assay_range range) {
    if (range.begin < range.end && is_wanted(range)) {
      ranges_.push_back(range);
    }
  }

  // Keys, comments, titles and whatever else lies between the values.
  void add_spans_between_values() {
    const Ranges scalars = merged(std::move(scalars_));
    auto scalar = scalars.begin();
    for (const assay_range& region : regions_) {
      for (uint64_t at = region.begin; at < region.end && mask_.detector() != nullptr;) {
        scalar =
            std::find_if(scalar, scalars.end(), [&](const auto& each) { return each.end > at; });
        const bool is_last = scalar == scalars.end() || scalar->begin >= region.end;
        const uint64_t end = is_last ? region.end : std::max(at, scalar->begin);
        for (const detect::Span& span : mask_.detector()->find_spans(bytes_.substr(at, end - at))) {
          keep({at + span.begin, at + span.end});
        }
        at = is_last ? region.end : scalar->end;
      }
      context_.progress();
    }
  }

  // False if the text cannot be scanned, as UTF-16 that was taken for UTF-8.
  bool add_free_text() {
    TextFileMasker lines(mask_, bytes_);
    for (const assay_range& region : regions_) {
      const std::string_view text = bytes_.substr(0, region.end);
      if (text.find('\0', region.begin) != npos) {
        return false;
      }
      for (size_t begin = region.begin; begin < text.size();) {
        const size_t end = std::min(text.find_first_of("\r\n", begin), text.size());
        if (const MaskedString* hidden = lines.hide(text.substr(begin, end - begin))) {
          for (const assay_range& part : hidden->parts) {
            keep({begin + part.begin, begin + part.end});
          }
        }
        begin = end + 1;
        context_.progress();
      }
    }
    return true;
  }

  Ranges finish() { return merged(std::move(ranges_)); }

private:
  static constexpr assay_range nothing{UINT64_MAX, 0};

  bool is_wanted(assay_range range) const {
    const auto region = std::ranges::lower_bound(regions_, range.begin, {}, &assay_range::end);
    return region != regions_.end() && region->begin <= range.end;
  }

  void add_whole(const assay_event& event, const EventMark& mark) {
    // Keys within a masked value are part of it.
    const uint64_t begin = mark.is_first ? event.begin : std::min(event.key_begin, event.begin);
    if ((event.flags & ASSAY_EVENT_IS_COPY) != 0) {
      keep({begin, event.end});
    } else if (begin < event.end) {
      open_ = {std::min(open_.begin, begin), std::max(open_.end, event.end)};
    }
    if (mark.is_last) {
      keep(std::exchange(open_, nothing));
    }
  }

  // The parts are those of the decoded string. One that its bytes spell otherwise hides them all.
  void add_parts(const assay_event& event, const Ranges& parts) {
    constexpr size_t most_searches = 32;
    const std::string_view text = sdk::view(event.text);
    const std::string_view written = bytes_.substr(event.begin, event.end - event.begin);
    if (const size_t margin = written.size() - text.size(); margin == 0 || margin == 2) {
      if (const size_t start = margin / 2; written.substr(start, text.size()) == text) {
        for (const assay_range& part : parts) {
          keep({event.begin + start + part.begin, event.begin + start + part.end});
        }
        return;
      }
    }
    for (const assay_range& range : parts) {
      const std::string_view part = text.substr(range.begin, range.end - range.begin);
      if (parts.size() > most_searches || part.empty() ||
          occurrences(written, part) != occurrences(text, part)) {
        keep({event.begin, event.end});
        return;
      }
      for (size_t at = written.find(part); at != npos; at = written.find(part, at + part.size())) {
        keep({event.begin + at, event.begin + at + part.size()});
      }
    }
  }

  const JobContext& context_;
  const Mask& mask_;
  std::string_view bytes_;
  Ranges regions_; // rising, and apart
  Ranges scalars_;
  assay_range open_ = nothing;
  Ranges ranges_;
};

// False if damage hides where the values lie.
bool add_document(const JobContext& context, const Offering& format, const Input& input,
                  const Json& reading, HiddenRanges& hidden) {
  Json decoded = reading;
  decoded.erase("encoding");
  PluginCall call(context, format, input, decoded);
  const DocumentMask mask(context, format, input, reading);
  uint64_t first_value = input.bytes().size();
  bool has_values_for_keys = false;
  mask.read(call, [&](const MarkedEvents& marked) {
    for (size_t index = 0; index < marked.events.size(); ++index) {
      hidden.add(marked.events[index], marked.marks[index]);
      first_value = std::min(first_value, marked.events[index].begin);
      has_values_for_keys = has_values_for_keys || marked.marks[index].key != nullptr;
    }
  });
  // A first row of data that was taken for the header.
  if (has_values_for_keys && !mask.columns().empty() && first_value > 0) {
    hidden.keep({0, input.bytes().find_last_not_of("\r\n", first_value - 1) + 1});
  }
  hidden.add_spans_between_values();
  return !call.findings().has_faults();
}

} // namespace

std::optional<MaskedText> MaskedText::of(const JobContext& context, const Offering* format,
                                         const Input& input, const Json& reading,
                                         const std::vector<assay_range>& wanted) {
  MaskedText text;
  text.bytes_ = input.bytes();
  const Mask mask = context.mask().for_file(input.name()).without_tokens();
  if (mask.empty()) {
    return text;
  }
  HiddenRanges hidden(context, mask, text.bytes_, wanted);
  try {
    if (format != nullptr && format->details["free_text"].is_true()) {
      require_encoding_holds(context, input.name(), reading);
      if (!hidden.add_free_text()) {
        return std::nullopt;
      }
    } else if (format == nullptr || !format->offers("reader") ||
               !add_document(context, *format, input, reading, hidden)) {
      return std::nullopt;
    }
  } catch (const PluginFailure&) {
    throw;
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::cancelled) {
      throw;
    }
    return std::nullopt;
  }
  text.hidden_ = hidden.finish();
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
  shown.reserve(end - std::min(begin, end));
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
