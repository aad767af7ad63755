#include "workers/documents.hpp"

#include "base/text.hpp"
#include "loader/library.hpp"
#include "loader/sinks.hpp"
#include "workers/reading_guard.hpp"
#include "workers/shapes.hpp"

#include <algorithm>

namespace assay {
namespace {

// Gathers the bytes of every masked value.
class HiddenRanges {
public:
  explicit HiddenRanges(const std::vector<assay_range>& wanted) : wanted_(wanted) {}

  void add(const assay_event& event, const EventMark& mark) {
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

  // Bytes that may hold fields, but whose keys the reader cannot tell.
  void add_unkeyed(const Json& ranges) {
    for (const Json& range : ranges.items()) {
      keep({range["begin"].count(), range["end"].count()});
    }
  }

  // What follows a label in lines such as "Email: x", among the titles or notes of a grid.
  void add_details(const Mask& mask, std::string_view bytes, assay_range margin) {
    for (uint64_t begin = margin.begin; begin < margin.end;) {
      const uint64_t end = std::min<uint64_t>(bytes.find_first_of("\r\n", begin), margin.end);
      const std::string_view line = bytes.substr(begin, end - begin);
      if (const size_t size = label_size(mask, line); size > 0) {
        keep({begin + size, end});
      }
      begin = end + 1;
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

  const std::vector<assay_range>& wanted_;
  assay_range open_ = nothing;
  std::vector<assay_range> ranges_;
};

} // namespace

Identity identify(const Catalog& catalog, const Input& input) {
  return catalog.identify(without_backup_suffix(input.name()), input.bytes());
}

void read_events(const Catalog& catalog, const Offering& format, PluginCall& call,
                 const std::function<void(std::span<const assay_event>)>& accept) {
  Receiver receiver(call, [&](const assay_event* events, uint64_t count) {
    accept({events, count});
  });
  const auto sink = receiver.sink<assay_event_sink>();
  call.finish(load_table<assay_reader>(catalog, format, ASSAY_READER_ID).read(call.abi(), &sink));
}

DocumentMask::DocumentMask(const JobContext& context, const Offering& format, const Input& text,
                           const Json& reading)
    : DocumentMask(context, format) {
  subject_ = text.name();
  if (mask_.empty()) {
    return;
  }
  if (is_grid(format)) {
    Json decoded = reading;
    decoded.erase("encoding");
    auto shape = shape_if_readable(context, format, text, std::move(decoded), 0, Pairs::skip);
    // What the source cannot read, the reader reports too, with its place.
    grid_ = shape ? std::make_unique<TableShape>(std::move(*shape)) : nullptr;
  }
  require_masks_hold(context, format, subject_, reading, grid_.get());
  for (size_t index = 0; grid_ && index < grid_->columns.size(); ++index) {
    if (grid_->columns[index].name_is_value) {
      refuse("Refused: {}: its first row has masked values, which would be shown as keys; query it "
             "as a table instead. {}",
             subject_, mask_.explain(grid_->columns[index].label));
    }
  }
}

DocumentMask::DocumentMask(const JobContext& context, const Offering& format)
    : catalog_(context.catalog()), mask_(context.mask()), format_(format) {}

DocumentMask::~DocumentMask() = default;

void DocumentMask::read(PluginCall& call,
                        const std::function<void(const MarkedEvents&)>& accept) const {
  EventMarker marks = marker(call);
  read_events(catalog_, format_, call,
              [&](std::span<const assay_event> events) { accept(marks.mark(events)); });
}

std::optional<MaskedText> MaskedText::of(const JobContext& context, const Offering* format,
                                         const Input& input, Json reading,
                                         const std::vector<assay_range>& wanted) {
  MaskedText text;
  text.bytes_ = input.bytes();
  if (context.mask().empty() || (format != nullptr && format->details["free_text"].is_true())) {
    return text;
  }
  if (format == nullptr || !format->offers("reader")) {
    return std::nullopt;
  }
  const Json asked = reading;
  reading.erase("encoding");
  PluginCall call(context, *format, input, reading);
  HiddenRanges hidden(wanted);
  assay_range rows{input.bytes().size(), 0};
  try {
    DocumentMask(context, *format, input, asked).read(call, [&](const MarkedEvents& marked) {
      if (!marked.events.empty()) {
        rows = {std::min(rows.begin, marked.events.front().begin), marked.events.back().end};
      }
      for (size_t index = 0; index < marked.events.size(); ++index) {
        if (marked.marks[index].field != nullptr) {
          hidden.add(marked.events[index], marked.marks[index]);
        }
      }
    });
  } catch (const PluginFailure&) {
    throw;
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::cancelled) {
      throw;
    }
    return std::nullopt;
  }
  if (call.findings().has_faults()) {
    return std::nullopt;
  }
  hidden.add_unkeyed(call.facts()["unkeyed"]);
  if (is_grid(*format)) {
    hidden.add_details(context.mask(), text.bytes_, {0, rows.begin});
    hidden.add_details(context.mask(), text.bytes_,
                       {std::max(rows.begin, rows.end), text.bytes_.size()});
  }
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
