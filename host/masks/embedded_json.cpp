#include "masks/embedded_json.hpp"

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace assay {
namespace {

constexpr size_t npos = std::string_view::npos;

std::string unescaped(std::string_view text) {
  try {
    return Json::parse_bytes(fmt::format("\"{}\"", text)).text();
  } catch (const Error&) {
    return std::string(text);
  }
}

// Finds where each value lies. A parser's tree would not say, and costs several times as much.
class Splitter {
public:
  Splitter(std::string_view text, std::vector<assay_event>& events, std::deque<std::string>& kept)
      : text_(text), events_(events), kept_(kept) {}

  // False if the text is not one whole value.
  bool split() {
    do {
      if (!take_value()) {
        return false;
      }
      if (opens(events_.back()) && peek() != closers_.back()) {
        continue;
      }
      while (!closers_.empty() && take(closers_.back())) {
        add(closers_.back() == '}' ? ASSAY_EVENT_OBJECT_END : ASSAY_EVENT_ARRAY_END, at_ - 1);
        closers_.pop_back();
      }
      if (!closers_.empty() && !take(',')) {
        return false;
      }
    } while (!closers_.empty());
    peek();
    return at_ == text_.size();
  }

  bool has_single_quotes() const { return has_single_quotes_; }

private:
  char peek() {
    while (at_ < text_.size() && static_cast<uint8_t>(text_[at_]) <= ' ') {
      ++at_;
    }
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  bool take(char mark) { return peek() == mark && ++at_ > 0; }

  void add(uint32_t kind, size_t begin, assay_text key = {}, assay_text text = {}) {
    events_.push_back({kind, 0, key, text, begin, at_, begin});
  }

  bool take_string(assay_text& content) {
    const char quote = peek();
    if (quote != '"' && quote != '\'') {
      return false;
    }
    has_single_quotes_ = has_single_quotes_ || quote == '\'';
    const size_t begin = at_ + 1;
    size_t end = begin;
    bool has_escapes = false;
    for (; end < text_.size() && text_[end] != quote; ++end) {
      if (text_[end] == '\\') {
        has_escapes = true;
        ++end;
      }
    }
    if (end >= text_.size()) {
      return false;
    }
    at_ = end + 1;
    std::string_view text = text_.substr(begin, end - begin);
    if (has_escapes) {
      text = kept_.emplace_back(unescaped(text));
    }
    content = {text.data(), text.size()};
    return true;
  }

  bool take_value() {
    assay_text key{};
    if (!closers_.empty() && closers_.back() == '}' && !(take_string(key) && take(':'))) {
      return false;
    }
    const char first = peek();
    const size_t begin = at_;
    if (first == '{' || first == '[') {
      ++at_;
      closers_ += first == '{' ? '}' : ']';
      add(first == '{' ? ASSAY_EVENT_OBJECT_BEGIN : ASSAY_EVENT_ARRAY_BEGIN, begin, key);
      return true;
    }
    if (assay_text content{}; take_string(content)) {
      add(ASSAY_EVENT_STRING, begin, key, content);
      return true;
    }
    const auto is_in_word = [](char byte) {
      return (byte >= '0' && byte <= '9') || ((byte | ' ') >= 'a' && (byte | ' ') <= 'z') ||
             byte == '-' || byte == '+' || byte == '.';
    };
    while (at_ < text_.size() && is_in_word(text_[at_])) {
      ++at_;
    }
    const std::string_view word = text_.substr(begin, at_ - begin);
    add(word == "null" ? ASSAY_EVENT_NULL : ASSAY_EVENT_NUMBER, begin, key,
        {word.data(), word.size()});
    return !word.empty();
  }

  std::string_view text_;
  std::vector<assay_event>& events_;
  std::deque<std::string>& kept_;
  size_t at_ = 0;
  std::string closers_;
  bool has_single_quotes_ = false;
};

} // namespace

const std::string* EmbeddedJson::masked_field(std::string_view text) {
  if (!starts_as_json(text) || (text.find('\\') == npos && is_ascii(text) && !mask_.hides(text))) {
    return nullptr;
  }
  constexpr unsigned deepest = 8;
  if (nesting_ > deepest) {
    is_sound_ = false;
    return &(field_ = "deeply nested JSON");
  }
  text_ = text;
  events_.clear();
  unescaped_.clear();
  Splitter splitter(text, events_, unescaped_);
  is_sound_ = splitter.split();
  if (!is_sound_) {
    return field_in_damaged();
  }
  is_sound_ = !splitter.has_single_quotes();
  marker_.restart();
  marked_ = marker_.mark(events_);
  for (const EventMark& mark : std::span(marked_.marks, marked_.events.size())) {
    if (mark.field != nullptr) {
      return mark.field;
    }
  }
  return nullptr;
}

// Any masked name in quotes that is a key, or a label that follows one.
const std::string* EmbeddedJson::field_in_damaged() {
  constexpr std::string_view blanks = " \t\r\n\\";
  const auto is_quote = [&](size_t at) {
    return at != npos && (text_[at] == '"' || text_[at] == '\'');
  };
  const auto between = [&](size_t open, size_t close) {
    const std::string_view name = text_.substr(open + 1, close - open - 1);
    return unescaped(name.substr(0, name.find_last_not_of('\\') + 1));
  };
  for (size_t colon = text_.find(':'); colon != npos; colon = text_.find(':', colon + 1)) {
    const size_t close = text_.find_last_not_of(blanks, colon - 1);
    const size_t open = is_quote(close) ? text_.rfind(text_[close], close - 1) : npos;
    if (open == npos) {
      continue;
    }
    if (field_ = between(open, close); mask_.hides(field_)) {
      return &field_;
    }
    const size_t begin = text_.find_first_not_of(blanks, colon + 1);
    const size_t end =
        is_quote(begin) && gives_name(role_of(field_)) ? text_.find(text_[begin], begin + 1) : npos;
    if (end != npos && is_label(mask_, field_ = between(begin, end))) {
      return &field_;
    }
  }
  return nullptr;
}

void EmbeddedJson::for_each_masked(
    const std::function<void(std::string_view, bool)>& accept) const {
  size_t begin = 0;
  for (size_t index = 0; index < marked_.events.size(); ++index) {
    const EventMark& mark = marked_.marks[index];
    begin = mark.is_first ? marked_.events[index].begin : begin;
    if (mark.is_last) {
      accept(text_.substr(begin, marked_.events[index].end - begin), mark.holds_json);
    }
  }
}

} // namespace assay
