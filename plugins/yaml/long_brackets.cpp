#include "yaml/long_brackets.hpp"

#include "common/utf8.hpp"

#include <algorithm>
#include <array>
#include <optional>

namespace assay::yaml {
namespace {

using Place = LongBracket::Place;
constexpr size_t npos = std::string_view::npos;
// Far above the 1,024 characters that YAML allows a key without a question mark.
constexpr size_t long_size = size_t{64} << 10U;
constexpr size_t deepest = 10'000;

bool is_break(char byte) { return byte == '\n' || byte == '\r'; }
bool is_space(char byte) { return byte == ' ' || byte == '\t' || is_break(byte); }
bool is_opening(char byte) { return byte == '[' || byte == '{'; }

class Finder {
public:
  explicit Finder(std::string_view text) : text_(text), at_(common::bom_size(text)) {}

  std::vector<LongBracket> find() {
    for (; at_ < text_.size(); ++at_) {
      read_line();
      skip_to_break();
    }
    std::ranges::sort(found_, {}, &LongBracket::offset);
    return std::move(found_);
  }

private:
  struct Open {
    size_t offset;
    std::optional<Place> place;
  };

  char peek(size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\n';
  }

  void skip_to_break() {
    while (!is_break(peek())) {
      ++at_;
    }
  }

  void skip_spaces() {
    while (peek() == ' ') {
      ++at_;
    }
  }

  // The searches are kept, so that each passes a byte only once.
  bool skip_line_without_brackets() {
    for (auto& [byte, next] : ahead_) {
      next = next <= at_ ? std::min(text_.find(byte, at_), text_.size()) : next;
    }
    const size_t end = std::min(ahead_[0].second, ahead_[1].second);
    const bool has_none = end <= std::min(ahead_[2].second, ahead_[3].second);
    at_ = has_none ? end : at_;
    return has_none;
  }

  void read_line() {
    const bool has_marker = text_.substr(at_).starts_with("---") && is_space(peek(3));
    if (has_marker) {
      marker_ = at_;
      awaits_root_ = true;
      at_ += 3;
    }
    skip_spaces();
    if (is_break(peek()) || peek() == '#') {
      return;
    }
    std::optional place = awaits_root_ ? Place::root : Place::block;
    awaits_root_ = false;
    if (skip_line_without_brackets()) {
      return;
    }
    while (peek() == '-' && peek(1) == ' ') {
      place = Place::block;
      ++at_;
      skip_spaces();
    }
    if (is_opening(peek())) {
      read_brackets(has_marker ? std::nullopt : place);
      return;
    }
    // A value is no key, but its items may be.
    for (bool may_start = true; !is_break(peek()); skip_spaces()) {
      if (may_start && is_opening(peek())) {
        read_brackets(std::nullopt);
        return;
      }
      const bool is_property = may_start && (peek() == '&' || peek() == '!');
      do {
        ++at_;
      } while (!is_space(peek()));
      may_start = is_property || text_[at_ - 1] == ':';
    }
  }

  void skip_quoted() {
    const char quote = peek();
    for (++at_; at_ < text_.size() && peek() != quote; ++at_) {
      at_ += quote == '"' && peek() == '\\' ? 1 : 0;
    }
  }

  void read_brackets(std::optional<Place> place) {
    open_.assign(1, {at_, place});
    char last = peek();
    for (++at_; !open_.empty() && open_.size() < deepest && at_ < text_.size(); ++at_) {
      const char byte = peek();
      const bool starts_item = is_opening(last) || last == ',';
      if (is_opening(byte)) {
        const bool is_in_list = starts_item && text_[open_.back().offset] == '[';
        open_.push_back({at_, is_in_list ? std::optional(Place::in_list) : std::nullopt});
      } else if (byte == ']' || byte == '}') {
        close();
      } else if ((byte == '"' || byte == '\'') && (starts_item || last == ':' || last == '"')) {
        skip_quoted();
        last = '"';
        continue;
      } else if (byte == '#' && is_space(text_[at_ - 1])) {
        skip_to_break();
        continue;
      }
      last = is_space(byte) ? last : byte;
    }
    while (!open_.empty()) {
      close();
    }
  }

  void close() {
    const auto [offset, place] = open_.back();
    open_.pop_back();
    if (!place || at_ - offset < long_size) {
      return;
    }
    const size_t next = text_.find_first_not_of(' ', at_ + 1);
    const bool is_key = next != npos && text_[next] == ':';
    if (!is_key && (place != Place::block ||
                    std::ranges::none_of(text_.substr(offset, at_ - offset), is_break))) {
      found_.push_back({*place, offset, place == Place::root ? marker_ : npos});
    }
  }

  std::string_view text_;
  size_t at_;
  std::array<std::pair<char, size_t>, 4> ahead_{{{'\n', 0}, {'\r', 0}, {'[', 0}, {'{', 0}}};
  bool awaits_root_ = true;
  size_t marker_ = npos;
  std::vector<Open> open_;
  std::vector<LongBracket> found_;
};

} // namespace

std::vector<LongBracket> find_long_brackets(std::string_view text) {
  return text.size() < long_size ? std::vector<LongBracket>() : Finder(text).find();
}

} // namespace assay::yaml
