// Events come from the scanner alone, as only it knows where each value is written.
#include "xml/reader.hpp"

#include "xml/validator.hpp"
#include "xml_core/converter.hpp"

#include <utility>

namespace assay::xml {
namespace {

class Events : public Handler {
public:
  // `original` converts the input again, in step with the events, if `bytes` are its conversion.
  Events(const sdk::Call& call, sdk::EventWriter& writer, std::string_view bytes,
         Converter* original)
      : call_(call), writer_(writer), bytes_(bytes), original_(original) {}

  void start(const Tag& tag) {
    const char* opener = tag.name.begin - 1;
    if (tag.depth == 1) {
      root_prefix_ = tag.name.prefix();
      add(ASSAY_EVENT_OBJECT_BEGIN, {}, opener, {opener, opener});
    } else {
      begin_object();
      end_text(false);
      note_prefix(tag.name);
    }
    name_ = tag.name;
    has_children_ = false;
    undecided_ = true;
    for (const auto& [name, raw] : tag.attributes) {
      begin_object();
      const std::string_view key = keep(key_.assign("@").append(name.whole()));
      decoded_.clear();
      append_decoded(decoded_, raw, Written::attribute);
      add(ASSAY_EVENT_STRING, key, name.begin, {raw.begin() - 1, raw.end() + 1}, keep(decoded_));
    }
    decoded_.clear();
  }

  void text(std::string_view raw, Written written) {
    constexpr size_t cdata_opener = 9;
    constexpr size_t cdata_closer = 3;
    const bool is_cdata = written == Written::cdata;
    const char* end = raw.end() + (is_cdata ? cdata_closer : 0);
    if (run_.empty()) {
      run_ = {raw.begin() - (is_cdata ? cdata_opener : 0), end};
      plain_ = !is_cdata && !needs_decoding(raw, written);
    } else {
      if (std::exchange(plain_, false)) {
        decoded_ = run_;
      }
      run_ = {run_.begin(), end};
    }
    if (!plain_) {
      append_decoded(decoded_, raw, written);
    }
  }

  void end(size_t depth, const char* at) {
    if (std::exchange(undecided_, false)) {
      add_text(name_.local(), name_.begin, run_.empty() ? std::string_view(at, at) : run_);
    } else {
      end_text(!has_children_);
      add(ASSAY_EVENT_OBJECT_END, {}, at, {at, at});
    }
    has_children_ = true;
    if (depth == 1) {
      add(ASSAY_EVENT_OBJECT_END, {}, at, {at, at});
    }
  }

private:
  std::string_view keep(std::string_view text) { return sdk::view(writer_.keep(text)); }

  void note_prefix(const Name& name) {
    if (name.prefix() != root_prefix_ && !std::exchange(has_prefixes_, true)) {
      call_.warning({.code = "xml.prefixes",
                     .message = "elements have more than one namespace prefix, and are read by "
                                "their local names alone",
                     .help = "an XSD tells namespaces apart"});
    }
  }

  // An attribute or a child has shown that the innermost element is an object.
  void begin_object() {
    if (std::exchange(undecided_, false)) {
      add(ASSAY_EVENT_OBJECT_BEGIN, name_.local(), name_.begin, {name_.begin, name_.begin});
    }
  }

  // White space beside child elements is layout.
  void end_text(bool keep_blank) {
    if (!run_.empty() && (keep_blank || !is_blank(plain_ ? run_ : decoded_))) {
      add_text("#text", run_.begin(), run_);
    }
    forget_text();
  }

  void add_text(std::string_view key, const char* key_at, std::string_view span) {
    add(ASSAY_EVENT_STRING, key, key_at, span, plain_ || span.empty() ? span : keep(decoded_));
    forget_text();
  }

  void forget_text() {
    run_ = {};
    decoded_.clear();
  }

  void add(uint32_t kind, std::string_view key, const char* key_at, std::string_view span,
           std::string_view value = {}) {
    const uint64_t key_begin = offset(key_at);
    const uint64_t begin = offset(span.begin());
    writer_.add({kind, 0, sdk::text(key), sdk::text(value), begin, offset(span.end()), key_begin});
  }

  // Asked in rising order.
  uint64_t offset(const char* at) {
    const auto place = static_cast<size_t>(at - bytes_.data());
    if (original_ == nullptr) {
      return place;
    }
    converted_.clear();
    original_->append(converted_, place - std::exchange(reached_, place));
    return original_->position();
  }

  const sdk::Call& call_;
  sdk::EventWriter& writer_;
  std::string_view bytes_;
  Converter* original_;
  size_t reached_ = 0;
  std::string converted_;

  std::string_view root_prefix_;
  bool has_prefixes_ = false;
  Name name_{};
  bool undecided_ = false;
  bool has_children_ = false;
  std::string key_;
  // The text since the last tag, as written. Unless that is `plain_`, its value is `decoded_`.
  std::string_view run_;
  bool plain_ = false;
  std::string decoded_;
};

bool read_vouched(const sdk::Call& call, sdk::EventWriter& writer, std::string_view bytes,
                  Converter* original) {
  Scanner scanner(Scanner::Prolog::vouched);
  Events events(call, writer, bytes, original);
  const size_t done = scan_all(call, bytes, scanner, events);
  writer.flush();
  return scanner.accepts(bytes.substr(done));
}

bool read_in_encoding(const sdk::Call& call, sdk::EventWriter& writer, const std::string& name) {
  if (name == "UTF-8") {
    return read_vouched(call, writer, call.bytes(), nullptr);
  }
  const std::string text = Converter(name, call.bytes()).rest().append(padding, '\0');
  Converter original(name, call.bytes());
  return read_vouched(call, writer, {text.data(), text.size() - padding}, &original);
}

} // namespace

void read(const sdk::Call& call, sdk::EventWriter& writer) {
  Scanner scanner;
  Events events(call, writer, call.bytes(), nullptr);
  const size_t done = scan_all(call, call.bytes(), scanner, events);
  if (scanner.accepts(call.bytes().substr(done))) {
    return;
  }
  const Verdict verdict = judge_rest(call, scanner, done);
  const bool stopped_in_prolog = scanner.root_tag().empty();
  const bool is_read = stopped_in_prolog && !verdict.root_tag.empty() &&
                       !verdict.dtd_holds_values &&
                       read_in_encoding(call, writer, verdict.encoding);
  if (!is_read && !verdict.fault) {
    call.unchecked({.code = "xml.unreadable",
                    .message =
                        "the document is well formed, but its values cannot be tied to their "
                        "bytes, as when they come from a DTD",
                    .help = "write it out as plain UTF-8, with entities and defaults filled in: "
                            "xmllint --noent --dtdattr --dropdtd --encode UTF-8"});
  }
}

} // namespace assay::xml
