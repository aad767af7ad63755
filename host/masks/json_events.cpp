#include "masks/json_events.hpp"

#include "base/error.hpp"
#include "base/json.hpp"
#include "masks/key_paths.hpp"

namespace assay {
namespace {

std::string unescaped(std::string_view text) {
  try {
    return Json::parse_bytes(fmt::format("\"{}\"", text)).text();
  } catch (const Error&) {
    return std::string(text);
  }
}

bool is_in_word(char byte) {
  return (byte >= '0' && byte <= '9') || ((byte | ' ') >= 'a' && (byte | ' ') <= 'z') ||
         byte == '-' || byte == '+' || byte == '.' || byte == '_';
}

uint32_t kind_of_word(std::string_view word) {
  if (word == "null" || word == "None") {
    return ASSAY_EVENT_NULL;
  }
  if (word == "true" || word == "True") {
    return ASSAY_EVENT_TRUE;
  }
  if (word == "false" || word == "False") {
    return ASSAY_EVENT_FALSE;
  }
  // A bare word, such as an IP address, is scanned as any other string.
  const bool is_number = word.find_first_not_of("0123456789+-.eE") == std::string_view::npos &&
                         word.find('.') == word.rfind('.') && word[0] != '+' &&
                         word.find('-', 1) >= word.find_first_of("eE");
  return is_number ? ASSAY_EVENT_NUMBER : ASSAY_EVENT_STRING;
}

} // namespace

bool JsonEvents::split(std::string_view text) {
  text_ = text;
  at_ = 0;
  closers_.clear();
  events_.clear();
  unescaped_.clear();
  do {
    if (!take_value()) {
      return false;
    }
    if (opens(events_.back()) && peek() != closers_.back()) {
      continue;
    }
    while (!closers_.empty() && take(closers_.back())) {
      const uint32_t kind = closers_.back() == '}' ? ASSAY_EVENT_OBJECT_END : ASSAY_EVENT_ARRAY_END;
      events_.push_back({kind, 0, {}, {}, at_ - 1, at_, at_ - 1});
      closers_.pop_back();
    }
    if (!closers_.empty() && !take(',')) {
      return false;
    }
  } while (!closers_.empty());
  peek();
  return at_ == text_.size();
}

char JsonEvents::peek() {
  while (at_ < text_.size() && static_cast<uint8_t>(text_[at_]) <= ' ') {
    ++at_;
  }
  return at_ < text_.size() ? text_[at_] : '\0';
}

bool JsonEvents::take_string(assay_text& content) {
  const char quote = peek();
  if (quote != '"' && quote != '\'') {
    return false;
  }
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
    text = unescaped_.emplace_back(unescaped(text));
  }
  content = {text.data(), text.size()};
  return true;
}

bool JsonEvents::take_word(assay_text& word) {
  const size_t begin = at_;
  while (at_ < text_.size() && is_in_word(text_[at_])) {
    ++at_;
  }
  word = {text_.data() + begin, at_ - begin};
  return at_ > begin;
}

bool JsonEvents::take_value() {
  assay_event event{};
  peek();
  event.key_begin = at_;
  if (!closers_.empty() && closers_.back() == '}' &&
      !((take_string(event.key) || take_word(event.key)) && take(':'))) {
    return false;
  }
  const char first = peek();
  event.begin = at_;
  if (first == '{' || first == '[') {
    ++at_;
    closers_ += first == '{' ? '}' : ']';
    event.kind = first == '{' ? ASSAY_EVENT_OBJECT_BEGIN : ASSAY_EVENT_ARRAY_BEGIN;
  } else if (take_string(event.text)) {
    event.kind = ASSAY_EVENT_STRING;
  } else if (take_word(event.text)) {
    event.kind = kind_of_word({event.text.data, event.text.size});
  } else {
    return false;
  }
  event.end = at_;
  events_.push_back(event);
  return true;
}

} // namespace assay
