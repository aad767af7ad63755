#include "workers/documents.hpp"

#include "loader/library.hpp"
#include "loader/sinks.hpp"
#include "masks/key_sampler.hpp"
#include "workers/opening.hpp"
#include "workers/reading_guard.hpp"
#include "workers/source_plan.hpp"

#include <algorithm>

namespace assay {
namespace {

// Thrown to stop a reader.
struct EnoughEvents {};

} // namespace

Identity identify(const Catalog& catalog, const Input& input) {
  if (!input.format().empty()) {
    return catalog.identify_as(&catalog.format_called(input.format()), input.bytes());
  }
  const std::string_view name = without_backup_suffix(input.name());
  return catalog.identify(input.is_unpacked() ? catalog.packing().without_layer(name) : name,
                          input.bytes());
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
                           const Json& reading, Tokens tokens)
    : context_(context), format_(format), mask_(context.mask().for_file(text.name())),
      reading_(reading) {
  if (tokens == Tokens::never) {
    mask_ = mask_.without_tokens();
  }
  if (mask_.empty()) {
    return;
  }
  reading_.erase("encoding");
  // What the source cannot read, the reader reports too, with its place.
  auto columns = is_grid(format) ? plan_if_readable(context, format, text, reading_, 0, Pairs::skip)
                                 : std::nullopt;
  text_ = columns ? nullptr : &text;
  columns_ = std::move(columns).value_or(std::vector<ColumnMask>());
  require_masks_hold(context, format, text.name(), reading, &columns_);
}

DocumentMask::DocumentMask(const JobContext& context, const Offering& format)
    : context_(context), format_(format), mask_(context.mask().without_tokens()) {}

const std::vector<KeyMask>& DocumentMask::plan() const {
  std::call_once(sampled_, [&] {
    if (text_ == nullptr) {
      for (const ColumnMask& column : columns_) {
        keys_.insert(keys_.end(), column.keys.begin(), column.keys.end());
      }
      std::ranges::stable_sort(keys_, {}, &KeyMask::path);
      return;
    }
    KeySampler sampler(mask_);
    PluginCall call(context_, format_, *text_, reading_);
    try {
      read_events(context_.catalog(), format_, call, [&](std::span<const assay_event> events) {
        if (!sampler.add(events)) {
          throw EnoughEvents{};
        }
      });
    } catch (const EnoughEvents&) {
      context_.progress();
    }
    keys_ = sampler.plan(stem_of(context_.catalog(), text_->name()));
  });
  return keys_;
}

void DocumentMask::read(PluginCall& call,
                        const std::function<void(const MarkedEvents&)>& accept) const {
  EventMarker marks = marker();
  read_events(context_.catalog(), format_, call,
              [&](std::span<const assay_event> events) { accept(marks.mark(events)); });
}

} // namespace assay
