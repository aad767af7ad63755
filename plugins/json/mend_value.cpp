// Arrays and objects: their brackets, commas, keys and colons.
#include "json/mending.hpp"
#include "json/records.hpp"

namespace assay::json {
namespace {

using Ending = LooseString::Ending;

bool is_opener(char byte) { return byte == '{' || byte == '[' || byte == '('; }
bool is_closer(char byte) { return byte == '}' || byte == ']' || byte == ')'; }

class Mender {
public:
  Mender(Editor& editor, const char* at, const char* end, bool is_line)
      : editor_(editor), at_(at), end_(end), is_line_(is_line) {}

  const char* run(Pace& pace) {
    for (value(); !closers_.empty();) {
      const Gap gap(at_, end_);
      if (is_cut_at(gap.end)) {
        close_all();
      } else if (is_closer(*gap.end)) {
        close(gap);
      } else if (in_object()) {
        member(gap);
      } else {
        separate(gap);
        value();
      }
      if (at_ >= pace.watch && at_ < end_) {
        pace.reach(at_);
      }
    }
    return at_;
  }

private:
  bool in_object() const { return closers_.back() == '}'; }
  bool is_cut_at(const char* at) const { return at == end_ || has_word(at, end_, fence); }
  static std::string_view json_closer(char closer) { return closer == '}' ? "}" : "]"; }

  // Python 2 marks its strings with a `u`.
  size_t string_prefix_size(const char* at) const { return has_word(at, end_, "u'") ? 1 : 0; }
  bool starts_string(const char* at) const {
    return quote_size(at + string_prefix_size(at), end_) != 0;
  }
  bool starts_value(const char* at) const {
    return starts_string(at) || *at == '{' || *at == '[' || starts_known_word(at, end_);
  }

  LooseString scan_string_at(const char* at) const {
    return LooseString::scan(editor_.call, at + string_prefix_size(at), end_);
  }

  void take(const LooseString& string, Certainty of_line_breaks = Certainty::syntax) {
    if (string.opener.begin() > at_) {
      editor_.remove(Certainty::syntax, {at_, 1}, "removed the prefix of a Python string");
    }
    string.mend(editor_, of_line_breaks);
    at_ = string.end();
  }

  // Takes a string that the end of its line cuts, if it plainly closes before the next record.
  bool take_across_lines(const char* quote) {
    const char* end = text_end(editor_.call);
    const LooseString longer = LooseString::scan(editor_.call, quote, end);
    const std::string_view added(end_, std::max(end_, longer.end()));
    if (longer.ending != Ending::closed || longer.is_guess || has_any(added, "{[")) {
      return false;
    }
    take(longer, Certainty::guess);
    end_ = line_end(editor_.call, at_, end);
    return true;
  }

  void value() {
    is_first_ = is_opener(*at_);
    if (is_first_) {
      if (*at_ == '(') {
        editor_.replace(Certainty::guess, {at_, 1}, "[", "took parentheses for an array");
      }
      closers_ += *at_ == '(' ? ')' : closer_of(*at_);
      ++at_;
    } else if (starts_string(at_)) {
      const LooseString string = scan_string_at(at_);
      const bool may_run_on = is_line_ && string.ending == Ending::cut && !closers_.empty();
      if (!may_run_on || !take_across_lines(string.opener.begin())) {
        take(string.ended_before(closers_));
      }
    } else {
      at_ = mend_word(editor_, at_, end_, !closers_.empty());
    }
    if (closers_.size() > depth_limit_) {
      throw BeyondRepair{at_ - 1, "values nest too deep",
                         "raise plugins.json.max_depth in the policy"};
    }
  }

  // `"a""b"` and Python's `'a' 'b'` may each be one string, and `1 000` one number.
  Certainty certainty_of_missing_comma(const Gap& gap) const {
    if (in_object() || is_closer(gap.begin[-1])) {
      return Certainty::syntax;
    }
    const bool is_grouping = is_digit(gap.begin[-1]) && skip_digits(gap.end, end_) == gap.end + 3 &&
                             !has_any({gap.begin, gap.end}, "\r\n");
    const bool is_joining = gap.begin[-1] == '\'' && *gap.end == '\'';
    return gap.empty() || is_grouping || is_joining ? Certainty::guess : Certainty::syntax;
  }

  // Leaves `kept` commas. One too many in an array may stand for a missing item.
  void tidy(const Gap& gap, size_t kept) {
    if (!in_object() && gap.commas > (is_first_ ? 0 : 1)) {
      gap.tidy(editor_, kept, Certainty::guess, "removed a comma that may mark a missing item");
    } else {
      gap.tidy(editor_, kept);
    }
    at_ = gap.end;
  }

  void separate(const Gap& gap) {
    if (gap.commas == 0 && !is_first_) {
      if (!in_object() && !starts_value(gap.end)) {
        throw BeyondRepair{gap.end, "expected a comma or the ] that closes the array"};
      }
      editor_.insert(certainty_of_missing_comma(gap), gap.begin, ",", "added a missing comma");
    }
    tidy(gap, is_first_ ? 0 : 1);
  }

  void member(const Gap& gap) {
    const bool is_quoted = starts_string(gap.end);
    const LooseString quoted = is_quoted ? scan_string_at(gap.end) : LooseString{};
    const std::string_view key(gap.end,
                               is_quoted ? quoted.end() : gap.end + word_size(gap.end, end_));
    if (key.empty() || (!is_quoted && !common::is_utf8(key))) {
      throw BeyondRepair{gap.end, "expected a key or the } that closes the object"};
    }
    if (is_quoted ? quoted.ending == Ending::cut : skip_space(key.end(), end_) == end_) {
      tidy(gap, 0);
      editor_.remove(Certainty::loss, key, "removed a key that was cut off");
      at_ = key.end();
      return;
    }
    separate(gap);
    if (is_quoted) {
      take(quoted);
    } else {
      editor_.replace(Certainty::syntax, key, key_.assign("\"").append(key).append("\""),
                      "put quotes around a key");
      at_ = key.end();
    }
    member_value(is_quoted);
  }

  void member_value(bool has_quoted_key) {
    const Gap before(at_, end_);
    const bool has_colon = before.commas == 0 && has_word(before.end, end_, ":");
    if (has_colon) {
      before.tidy(editor_, 0);
      at_ = before.end + 1;
    }
    const Gap gap = has_colon ? Gap(at_, end_) : before;
    if (gap.commas == 0 && is_cut_at(gap.end)) {
      editor_.insert(Certainty::guess, at_, has_colon ? "null" : ":null",
                     "wrote null for a value that was cut off");
      is_first_ = false;
      return;
    }
    if (!has_colon) {
      if (!has_quoted_key || gap.commas != 0 || !starts_value(gap.end)) {
        throw BeyondRepair{skip_space(at_, end_), "expected a colon after the key"};
      }
      editor_.insert(Certainty::guess, at_, ":", "added a missing colon");
    }
    if (gap.commas != 0 || is_closer(*gap.end)) {
      throw BeyondRepair{skip_space(at_, end_), "the key before this has no value",
                         "write its value, or null, or remove the key"};
    }
    gap.tidy(editor_, 0);
    at_ = gap.end;
    value();
  }

  void close(const Gap& gap) {
    tidy(gap, 0);
    const char expected = closers_.back();
    closers_.pop_back();
    is_first_ = false;
    if (*at_ != expected && closers_.ends_with(*at_)) {
      editor_.insert(Certainty::guess, at_, json_closer(expected), "added a closing bracket");
      return;
    }
    if (*at_ != expected || expected == ')') {
      editor_.replace(Certainty::guess, {at_, 1}, json_closer(expected),
                      "made a closing bracket match its opening one");
    }
    ++at_;
  }

  // The brackets go right after the last token, so that what follows is outside the value.
  void close_all() {
    std::string brackets;
    for (; !closers_.empty(); closers_.pop_back()) {
      brackets += json_closer(closers_.back());
    }
    editor_.insert(Certainty::guess, at_, brackets,
                   "closed what was open where the text ends; whatever was cut off stays missing");
  }

  Editor& editor_;
  const char* at_;
  const char* end_;
  bool is_line_;
  bool is_first_ = false; // nothing has been in the innermost container yet
  size_t depth_limit_ = max_depth(editor_.call);
  std::string closers_;
  std::string key_;
};

} // namespace

const char* mend_value(Editor& editor, Pace& pace, const char* at, const char* end, bool is_line) {
  return Mender(editor, at, end, is_line).run(pace);
}

} // namespace assay::json
