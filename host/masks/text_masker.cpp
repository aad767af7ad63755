#include "masks/text_masker.hpp"

#include "base/text.hpp"
#include "masks/event_marker.hpp"

#include <assay/plugin.hpp>

#include <algorithm>

namespace assay {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr unsigned deepest_nesting = 8;
constexpr size_t most_keys = 1000;
constexpr std::string_view quotes = "\"'";

// The name, bare or in quotes, that stands before a colon.
std::string_view key_before(std::string_view text, size_t colon) {
  std::string_view before = text.substr(0, colon).substr(colon - std::min(colon, longest_label));
  before = before.substr(0, before.find_last_not_of(" \t\\") + 1);
  if (!before.empty() && quotes.find(before.back()) != npos) {
    before = before.substr(0, before.find_last_not_of("\"'\\") + 1);
    return before.substr(before.find_last_of(quotes) + 1);
  }
  const size_t start = before.find_last_of("{,");
  return start == npos ? "" : trim(before.substr(start + 1));
}

// The scalar after a colon, without its quotes; or all the rest, if a container starts there.
assay_range value_after(std::string_view text, size_t colon) {
  const size_t begin = std::min(text.find_first_not_of(" \t\r\n\\", colon + 1), text.size());
  if (begin == text.size() || text[begin] == '{' || text[begin] == '[') {
    return {begin, text.size()};
  }
  if (quotes.find(text[begin]) == npos) {
    return {begin, std::min(text.find_first_of(",}]\n", begin), text.size())};
  }
  size_t end = begin + 1;
  while (end < text.size() && text[end] != text[begin]) {
    end += text[end] == '\\' ? 2 : 1;
  }
  return {begin + 1, std::min(end, text.size())};
}

} // namespace

TextMasker::TextMasker(const Mask& mask, std::span<const KeyMask> plan, unsigned nesting)
    : mask_(mask), plan_(plan), nesting_(nesting), pseudonymizer_(mask) {}

TextMasker::~TextMasker() = default;

const MaskedString* TextMasker::hide(std::string_view text, std::string_view name,
                                     detect::Kinds lookalikes) {
  const bool may_be_json = starts_as_json(text) && !mask_.empty();
  if (may_be_json && !json_) {
    json_ = std::make_unique<JsonEvents>();
  }
  const bool is_json = may_be_json && json_->split(text);
  spans_.clear();
  if (!is_json && mask_.detector() != nullptr) {
    spans_ = mask_.detector()->find_spans(text, lookalikes);
  }
  if (!may_be_json && spans_.empty()) {
    return nullptr;
  }
  text_ = text;
  done_ = next_span_ = 0;
  result_.text.clear();
  result_.parts.clear();
  result_.has_masked_keys = false;
  if (is_json && nesting_ >= deepest_nesting) {
    replace(0, text.size()) += Mask::placeholder;
  } else if (is_json) {
    hide_in_json(name);
  } else {
    if (may_be_json) {
      hide_in_damaged_json();
    }
    hide_spans(text.size());
  }
  if (result_.parts.empty()) {
    return nullptr;
  }
  result_.text += text.substr(done_);
  return &result_;
}

void TextMasker::hide_in_json(std::string_view name) {
  if (!marker_) {
    marker_ = std::make_unique<EventMarker>(
        mask_, DocumentSetting{.keys = plan_, .nesting = nesting_ + 1});
  }
  marker_->restart(name);
  const MarkedEvents marked = marker_->mark(json_->events());
  size_t begin = 0;
  for (size_t index = 0; index < marked.events.size(); ++index) {
    const assay_event& event = marked.events[index];
    const EventMark& mark = marked.marks[index];
    if (mark.key != nullptr) {
      replace(event.key_begin, text_.rfind(':', event.begin)) += Json(*mark.key).dump_bytes();
    }
    begin = mark.is_first ? event.begin : begin;
    if (!mark.is_last || (mark.is_first && event.kind == ASSAY_EVENT_NULL)) {
      continue;
    }
    if (mark.is_whole() || mark.partial->has_masked_keys) {
      note_key(*mark.field);
    }
    if (!mark.is_whole()) {
      replace(begin, event.end) += Json(mark.partial->text).dump_bytes();
      continue;
    }
    std::string& text = replace(begin, event.end) += '"';
    pseudonymizer_.append(
        mark.kind, mark.is_first ? token_text(event) : text_.substr(begin, event.end - begin),
        text);
    text += '"';
  }
}

// Where the structure is lost, each key rules on what follows it.
void TextMasker::hide_in_damaged_json() {
  for (size_t colon = text_.find(':', text_.find('{')); colon != npos;
       colon = text_.find(':', colon + 1)) {
    const std::string_view key = key_before(text_, colon);
    const bool is_label = pair_role_of(key) == PairRole::label;
    if (key.empty() || !(is_label || mask_.hides(key))) {
      continue;
    }
    assay_range range = value_after(text_, colon);
    const std::string_view value = text_.substr(range.begin, range.end - range.begin);
    if (is_label && starts_as_json(value)) {
      continue;
    }
    auto hiding = starts_as_json(value) ? Hiding{} : judge_labelled(mask_, key, value);
    if (!hiding && is_label && value.size() <= longest_label && mask_.hides(value)) {
      // Its value may stand on either side.
      hiding = Hiding{detect::Kind::secret};
      range = {done_, text_.size()};
    }
    if (hiding) {
      hide_spans(range.begin);
      range.begin = std::max<uint64_t>(range.begin, done_);
      range.end = std::max(range.begin, range.end);
      pseudonymizer_.append(hiding->kind, value, replace(range.begin, range.end));
      note_key(without_spans(mask_, key));
    }
    colon = range.end - 1;
  }
}

// Those that start before `end`.
void TextMasker::hide_spans(size_t end) {
  for (; next_span_ < spans_.size() && spans_[next_span_].begin < end; ++next_span_) {
    if (const detect::Span& span = spans_[next_span_]; span.end > done_) {
      pseudonymizer_.append(span.kind, text_.substr(span.begin, span.end - span.begin),
                            replace(std::max(span.begin, done_), span.end));
    }
  }
}

// Gives the text to append the stand-in to.
std::string& TextMasker::replace(size_t begin, size_t end) {
  result_.parts.push_back({begin, end});
  result_.text += text_.substr(done_, begin - done_);
  done_ = end;
  return result_.text;
}

void TextMasker::note_key(const std::string& key) {
  result_.has_masked_keys = true;
  if (masked_keys_.size() < most_keys) {
    masked_keys_.insert(key);
  }
}

const MaskedString* LineMasker::hide(std::string_view line) {
  const bool is_in_key = line.data() < key_end_ && !line.empty();
  if (!is_in_key && mask_.detector() != nullptr && line.find("-----BEGIN") != npos) {
    // Each block is searched alone, so that many of them cost linear time.
    std::string_view block = bytes_.substr(line.data() - bytes_.data(), line.size() + longest_key);
    block = block.substr(0, block.find("-----", line.size()));
    for (const detect::Span& span : mask_.detector()->find_spans(block)) {
      key_end_ = span.kind == detect::Kind::secret ? line.data() + span.end : key_end_;
    }
  }
  if (!is_in_key) {
    return text_.hide(line);
  }
  key_line_ = {std::string(Mask::placeholder), {{0, line.size()}}};
  return &key_line_;
}

} // namespace assay
