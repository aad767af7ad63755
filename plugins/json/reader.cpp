#include "json/dialects.hpp"
#include "json/offers.hpp"
#include "json/records.hpp"

namespace assay::json {
namespace {

class Events : public Listener {
public:
  Events(const sdk::Call& call, sdk::EventWriter& writer)
      : origin_(call.bytes().data()), writer_(writer) {}

  [[gnu::always_inline]] void open(const char* bracket, bool is_object) {
    add(is_object ? ASSAY_EVENT_OBJECT_BEGIN : ASSAY_EVENT_ARRAY_BEGIN, {}, bracket, bracket + 1);
  }
  [[gnu::always_inline]] void close(const char* bracket, bool is_object) {
    add(is_object ? ASSAY_EVENT_OBJECT_END : ASSAY_EVENT_ARRAY_END, {}, bracket, bracket + 1);
  }
  [[gnu::always_inline]] void key(Quoted key) {
    key_ = text_of(key);
    key_quote_ = key.begin;
  }
  [[gnu::always_inline]] void string(Quoted value) {
    add(ASSAY_EVENT_STRING, text_of(value), value.begin, value.end);
  }
  [[gnu::always_inline]] void word(uint32_t kind, const char* begin, const char* end) {
    add(kind, kind == ASSAY_EVENT_NUMBER ? sdk::text({begin, end}) : assay_text{}, begin, end);
  }

private:
  [[gnu::always_inline]] assay_text text_of(Quoted quoted) {
    return quoted.escaped ? writer_.keep(quoted.decoded(scratch_)) : sdk::text(quoted.inside());
  }

  [[gnu::always_inline]] void add(uint32_t kind, assay_text text, const char* begin,
                                  const char* end) {
    const assay_text key = key_;
    key_ = {};
    writer_.add({kind, 0, key, text, offset(begin), offset(end),
                 offset(key.data != nullptr ? key_quote_ : begin)});
  }

  uint64_t offset(const char* at) const { return at - origin_; }

  const char* origin_;
  sdk::EventWriter& writer_;
  assay_text key_{};
  const char* key_quote_ = nullptr;
  std::string scratch_;
};

} // namespace

void read_document(const sdk::Call& call, sdk::EventWriter& events) {
  Events listener(call, events);
  if (const Stop stop = parse_document(call, listener); stop.failed()) {
    report_in_document(call, stop);
  }
}

void read_jsonc(const sdk::Call& call, sdk::EventWriter& events) {
  WithComments<Events> listener(call, events);
  if (const Stop stop = parse_document(call, listener); stop.failed()) {
    report_in_jsonc(call, stop);
  }
}

void read_item_run(const sdk::Call& call, assay_range range, sdk::EventWriter& events) {
  Events listener(call, events);
  if (const auto fault = parse_item_run(call, range, text_end(call), listener)) {
    report_in_run(call, *fault);
  }
}

void read_lines(const sdk::Call& call, sdk::EventWriter& events) {
  read_line_run(call, {offset_of(call, text_begin(call)), call.bytes().size()}, events);
}

void read_line_run(const sdk::Call& call, assay_range range, sdk::EventWriter& events) {
  Events listener(call, events);
  if (const auto fault = parse_line_run(call, range, listener)) {
    report_in_run(call, *fault);
  }
}

} // namespace assay::json
