// JSON5 1.0. Its files are small and written by people, so this parser is a plain one.
#include "json/dialects.hpp"
#include "json/faults.hpp"
#include "json/repeated_keys.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <cctype>
#include <unordered_set>
#include <utility>

namespace assay::json {
namespace {

struct Mistake {
  const char* at;
  std::string_view expected; // empty if the values nest too deep
};

bool is_hex(char byte) { return std::isxdigit(static_cast<unsigned char>(byte)) != 0; }

// The first character of valid UTF-8, and its length.
std::pair<int32_t, size_t> first_character(std::string_view text) {
  int32_t point = 0;
  const auto size = utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()),
                                     static_cast<utf8proc_ssize_t>(text.size()), &point);
  return {point, std::max<utf8proc_ssize_t>(size, 1)};
}

bool is_line_end(int32_t point) {
  return point == '\n' || point == '\r' || point == 0x2028 || point == 0x2029;
}

bool is_blank(int32_t point) {
  return (point >= '\t' && point <= '\r') || point == 0xFEFF || is_line_end(point) ||
         utf8proc_category(point) == UTF8PROC_CATEGORY_ZS;
}

// By ECMAScript 5.1.
bool is_of_name(int32_t point, bool is_first) {
  const utf8proc_category_t kind = utf8proc_category(point);
  if (point == '$' || point == '_' || kind == UTF8PROC_CATEGORY_NL ||
      (kind >= UTF8PROC_CATEGORY_LU && kind <= UTF8PROC_CATEGORY_LO)) {
    return true;
  }
  return !is_first && (kind == UTF8PROC_CATEGORY_MN || kind == UTF8PROC_CATEGORY_MC ||
                       kind == UTF8PROC_CATEGORY_ND || kind == UTF8PROC_CATEGORY_PC ||
                       point == 0x200C || point == 0x200D);
}

// For text whose escapes are all JSON's.
std::string unescaped(const std::string& text) {
  const std::string quoted = '"' + text + '"';
  std::string scratch;
  return std::string(Quoted{quoted.data(), quoted.data() + quoted.size(), true}.decoded(scratch));
}

std::string decimal_of(std::string_view hex) {
  std::string digits = "0"; // the lowest first
  for (const char letter : hex) {
    int carry = is_digit(letter) ? letter - '0' : (letter | 0x20) - 'a' + 10;
    for (size_t index = 0; index < digits.size() || carry > 0; ++index) {
      digits.resize(std::max(digits.size(), index + 1), '0');
      carry += (digits[index] - '0') * 16;
      digits[index] = static_cast<char>('0' + carry % 10);
      carry /= 10;
    }
  }
  return {digits.rbegin(), digits.rend()};
}

class Json5Parser {
public:
  // With no `events`, it looks for repeated keys instead.
  Json5Parser(const sdk::Call& call, sdk::EventWriter* events)
      : call_(call), events_(events), depth_limit_(max_depth(call)), rest_(call.bytes()),
        reported_(rest_.data()) {}

  void run() {
    if (!common::require_utf8(call_)) {
      return;
    }
    try {
      document();
    } catch (const Mistake& mistake) {
      report(mistake);
    }
    repeats_.report(call_);
  }

private:
  struct Container {
    char closer;
    std::unordered_set<std::string> keys{};
  };

  void document() {
    value();
    while (!open_.empty()) {
      const bool is_object = open_.back().closer == '}';
      skip_blanks();
      if (const char* bracket = rest_.data(); take({&open_.back().closer, 1})) {
        open_.pop_back();
        emit(is_object ? ASSAY_EVENT_OBJECT_END : ASSAY_EVENT_ARRAY_END, bracket);
        wants_comma_ = true;
      } else if (std::exchange(wants_comma_, false)) {
        require(take(","), is_object ? "a comma or the } that closes the object"
                                     : "a comma or the ] that closes the array");
      } else {
        if (is_object) {
          key();
        }
        value();
      }
    }
    skip_blanks();
    require(rest_.empty(), "nothing after the value");
  }

  void key() {
    key_begin_ = rest_.data();
    key_ = is_at_quote() ? string() : name();
    if (events_ == nullptr && !open_.back().keys.insert(key_).second) {
      repeats_.keys.add(key_begin_);
    }
    skip_blanks();
    require(take(":"), "a colon after the key");
  }

  void value() {
    skip_blanks();
    const char* begin = rest_.data();
    wants_comma_ = true;
    if (take("{") || take("[")) {
      if (open_.size() >= depth_limit_) {
        throw Mistake{begin, ""};
      }
      open_.push_back({closer_of(*begin)});
      emit(*begin == '{' ? ASSAY_EVENT_OBJECT_BEGIN : ASSAY_EVENT_ARRAY_BEGIN, begin);
      wants_comma_ = false;
    } else if (is_at_quote()) {
      emit(ASSAY_EVENT_STRING, begin, string());
    } else if (take("true") || take("false")) {
      emit(*begin == 't' ? ASSAY_EVENT_TRUE : ASSAY_EVENT_FALSE, begin);
    } else if (take("null")) {
      emit(ASSAY_EVENT_NULL, begin);
    } else {
      emit(ASSAY_EVENT_NUMBER, begin, number());
    }
  }

  std::string name() {
    std::string text;
    for (size_t size = 0; !rest_.empty(); rest_.remove_prefix(size)) {
      const bool is_escape = rest_.starts_with("\\u");
      size = is_escape ? escape_size(rest_.data(), rest_.end()) : first_character(rest_).second;
      const std::string written(rest_.substr(0, size));
      const std::string letter = is_escape ? unescaped(written) : written;
      if (letter.empty() || !is_of_name(first_character(letter).first, text.empty())) {
        break;
      }
      text += letter;
    }
    require(!text.empty(), "a key");
    return text;
  }

  std::string string() {
    const std::string_view quote = take_bytes(1);
    std::string text;
    while (!take(quote)) {
      require(!rest_.empty() && rest_[0] != '\n' && rest_[0] != '\r',
              "the quote that closes the string");
      text += rest_[0] == '\\' ? escape() : std::string(take_bytes(1));
    }
    return unescaped(text);
  }

  // As JSON would write it.
  std::string escape() {
    if (const size_t size = escape_size(rest_.data(), rest_.end()); size > 0) {
      return std::string(take_bytes(size));
    }
    rest_.remove_prefix(1);
    if (take("x")) {
      require(rest_.size() >= 2 && is_hex(rest_[0]) && is_hex(rest_[1]), "two hex digits");
      return fmt::format("\\u00{}", take_bytes(2));
    }
    if (take("\r\n")) {
      return "";
    }
    if (take("v")) {
      return "\v";
    }
    const bool is_zero = take("0");
    require(!rest_.empty() && !is_digit(rest_[0]) && (is_zero || rest_[0] != 'u'),
            "one of JSON5's escapes");
    if (is_zero) {
      return "\\u0000";
    }
    const auto [point, size] = first_character(rest_);
    const std::string_view letter = take_bytes(size);
    return std::string(is_line_end(point) ? "" : letter);
  }

  // In the syntax of a reader's events.
  std::string number() {
    constexpr size_t max_hex_digits = 1000;
    std::string text = take("-") ? "-" : "";
    const bool has_sign = !text.empty() || take("+");
    if (take("Infinity")) {
      return text + "inf";
    }
    if (take("NaN")) {
      return "nan";
    }
    if (take("0x") || take("0X")) {
      const std::string_view digits = take_while(is_hex);
      require(!digits.empty() && digits.size() <= max_hex_digits, "1 to 1,000 hex digits");
      return text + decimal_of(digits);
    }
    require(!rest_.starts_with('0') || rest_.size() == 1 || !is_digit(rest_[1]),
            "a number with no leading zero");
    const std::string_view whole = take_while(is_digit);
    const bool has_point = take(".");
    const std::string_view fraction = take_while(is_digit);
    require(!whole.empty() || !fraction.empty(),
            has_sign || has_point ? "the rest of the number" : "a value");
    text.append(whole.empty() ? "0" : whole).append(fraction.empty() ? "" : ".").append(fraction);
    if (take("e") || take("E")) {
      text += take("-") ? "e-" : take("+") ? "e+" : "e";
      const std::string_view exponent = take_while(is_digit);
      require(!exponent.empty(), "the rest of the number");
      text += exponent;
    }
    return text;
  }

  void skip_blanks() {
    while (!rest_.empty()) {
      const auto [point, size] = first_character(rest_);
      if (is_blank(point)) {
        rest_.remove_prefix(size);
      } else if (take("//")) {
        while (!rest_.empty() && !is_line_end(first_character(rest_).first)) {
          rest_.remove_prefix(first_character(rest_).second);
        }
      } else if (take("/*")) {
        take_bytes(rest_.find("*/"));
        require(take("*/"), "the end of a comment");
      } else {
        break;
      }
    }
    if (static_cast<size_t>(rest_.data() - reported_) >= stride) {
      finish_with(call_, std::exchange(reported_, rest_.data()), rest_.data());
    }
  }

  bool is_at_quote() const { return rest_.starts_with('"') || rest_.starts_with('\''); }

  std::string_view take_bytes(size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view take_while(bool (*test)(char)) {
    return take_bytes(std::ranges::find_if_not(rest_, test) - rest_.begin());
  }

  bool take(std::string_view word) {
    return rest_.starts_with(word) && !take_bytes(word.size()).empty();
  }

  void require(bool holds, std::string_view expected) const {
    if (!holds) {
      throw Mistake{rest_.data(), expected};
    }
  }

  // For what lies between `begin` and the present place.
  void emit(uint32_t kind, const char* begin, const std::string& text = {}) {
    const char* key_begin = std::exchange(key_begin_, nullptr);
    if (events_ == nullptr) {
      return;
    }
    const auto kept = [&](const std::string& value) {
      return value.empty() ? sdk::text("") : events_->keep(value);
    };
    const bool has_text = kind == ASSAY_EVENT_STRING || kind == ASSAY_EVENT_NUMBER;
    events_->add({kind, 0, key_begin != nullptr ? kept(key_) : assay_text{},
                  has_text ? kept(text) : assay_text{}, offset_of(call_, begin),
                  offset_of(call_, rest_.data()),
                  offset_of(call_, key_begin != nullptr ? key_begin : begin)});
  }

  void report(const Mistake& mistake) const {
    if (mistake.expected.empty()) {
      report_too_deep(call_, mistake.at);
      return;
    }
    const bool is_cut = mistake.at == text_end(call_);
    call_.error({.code = is_cut ? "json.truncated" : "json.syntax",
                 .message = fmt::format("{}expected {}", is_cut ? "the text ends early: " : "",
                                        mistake.expected),
                 .help = is_cut ? "complete it or, if it was cut off, get it again"
                                : "correct the text here, or just before",
                 .offset = offset_of(call_, mistake.at)});
  }

  const sdk::Call& call_;
  sdk::EventWriter* events_;
  size_t depth_limit_;
  std::string_view rest_;
  const char* reported_;
  std::vector<Container> open_;
  bool wants_comma_ = false;
  std::string key_;
  const char* key_begin_ = nullptr; // null unless `key_` waits for its value
  Repeats repeats_;
};

} // namespace

void validate_json5(const sdk::Call& call) { Json5Parser(call, nullptr).run(); }

void read_json5(const sdk::Call& call, sdk::EventWriter& events) {
  Json5Parser(call, &events).run();
}

} // namespace assay::json
