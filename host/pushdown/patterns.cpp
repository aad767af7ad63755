#include "pushdown/patterns.hpp"

#include "base/text.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>

namespace assay::pushdown {
namespace {

constexpr std::string_view operators = R"(\.^$|?*+()[]{}-&)";
// Engines differ on whether a dot matches the end of a line.
constexpr std::string_view any_text = "(?:[^a]|a)*";

std::string escaped(std::string_view letter) {
  const bool is_operator = letter.size() == 1 && operators.find(letter) != std::string_view::npos;
  return (is_operator ? "\\" : "") + std::string(letter);
}

// What \d, \w or \s stands for within brackets.
std::string_view class_of(char letter) {
  switch (letter) {
  case 'd':
    return "0-9";
  case 'w':
    return "0-9A-Z_a-z";
  case 's':
    return "\t-\r \u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff";
  default:
    return "";
  }
}

class Translator {
public:
  Translator(std::string_view source, bool is_search) : rest_(source), is_search_(is_search) {}

  std::optional<std::string> run() {
    do {
      out_ += take("^") || !is_search_ ? "" : any_text;
      sequence();
      out_ += take("$") || !is_search_ ? "" : any_text;
    } while (pass("|"));
    return is_portable_ && rest_.empty() ? std::optional(out_) : std::nullopt;
  }

private:
  bool take(std::string_view text) {
    const bool found = rest_.starts_with(text);
    rest_.remove_prefix(found ? text.size() : 0);
    return found;
  }

  bool pass(std::string_view text) {
    const bool found = take(text);
    out_ += found ? text : "";
    return found;
  }

  void require(bool condition) {
    if (!condition) {
      is_portable_ = false;
      rest_ = "";
    }
  }

  // Returns how many steps it has once its repeats are written out, as some engines do.
  size_t sequence() {
    constexpr size_t most_steps = 2000;
    size_t steps = 0;
    while (!rest_.empty() && std::string_view("|)$").find(rest_[0]) == std::string_view::npos) {
      const size_t own = term();
      steps += own * repeat();
      require(steps <= most_steps);
    }
    return steps;
  }

  size_t term() {
    if (take("(")) {
      return group();
    }
    if (take(".")) {
      out_ += "[^\n\r\u2028\u2029]";
    } else if (take("[")) {
      brackets();
    } else if (const std::string_view members = escaped_class(); !members.empty()) {
      out_ += fmt::format("[{}{}]", rest_[1] < 'a' ? "^" : "", members);
      rest_.remove_prefix(2);
    } else {
      require(std::string_view("^*+?{").find(rest_[0]) == std::string_view::npos);
      out_ += character();
    }
    return 1;
  }

  size_t group() {
    constexpr size_t deepest = 20;
    require(++depth_ <= deepest && (take("?:") || !rest_.starts_with('?')));
    out_ += "(?:";
    size_t steps = sequence();
    while (pass("|")) {
      steps += sequence();
    }
    require(pass(")"));
    --depth_;
    return steps;
  }

  // Returns the most times that it counts.
  size_t repeat() {
    constexpr size_t most_times = 255;
    size_t times = 1;
    if (pass("{")) {
      const bool has_least = count(times);
      if (pass(",")) {
        count(times);
      }
      require(has_least && times <= most_times && pass("}"));
    } else if (!pass("*") && !pass("+") && !pass("?")) {
      return 1;
    }
    take("?"); // a whole match is the same, be it lazy or greedy
    return times;
  }

  bool count(size_t& times) {
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), times);
    return error == std::errc() && pass({rest_.begin(), end});
  }

  std::string_view escaped_class() const {
    return rest_.size() > 1 && rest_[0] == '\\' ? class_of(ascii_lower(rest_.substr(1, 1))[0]) : "";
  }

  void brackets() {
    out_ += take("^") ? "[^" : "[";
    require(!rest_.starts_with(']'));
    const auto starts_range = [&] { return rest_.starts_with('-') && !rest_.starts_with("-]"); };
    while (!rest_.empty() && rest_[0] != ']') {
      if (const std::string_view members = escaped_class(); !members.empty()) {
        const bool is_negated = rest_[1] < 'a';
        rest_.remove_prefix(2);
        require(!is_negated && !starts_range());
        out_ += members;
        continue;
      }
      out_ += character();
      if (starts_range() && pass("-")) {
        out_ += character();
      }
    }
    require(pass("]"));
  }

  std::string character() {
    const bool is_escaped = take("\\");
    if (rest_.empty()) {
      require(false);
      return "";
    }
    size_t size = 1;
    while (size < rest_.size() && is_continuation(rest_[size])) {
      ++size;
    }
    const std::string_view letter = rest_.substr(0, size);
    rest_.remove_prefix(size);
    if (const size_t control = std::string_view("tnr").find(letter);
        is_escaped && control != std::string_view::npos) {
      return {"\t\n\r"[control]};
    }
    require(!is_escaped || (size == 1 && std::isalnum(static_cast<uint8_t>(letter[0])) == 0));
    return escaped(letter);
  }

  std::string_view rest_;
  bool is_search_;
  bool is_portable_ = true;
  size_t depth_ = 0;
  std::string out_;
};

struct DaysOfMonths {
  const char* days;
  const char* months;
};

std::optional<std::string> pattern_with(std::string_view format, const DaysOfMonths& calendar) {
  constexpr std::string_view directives = "YmdHMS";
  const std::array<const char*, directives.size()> patterns{"[1-9][0-9]{3}", calendar.months,
                                                            calendar.days,   "[01][0-9]|2[0-3]",
                                                            "[0-5][0-9]",    "[0-5][0-9]"};
  std::string pattern;
  for (size_t at = 0; at < format.size(); ++at) {
    if (format[at] != '%') {
      pattern += escaped(format.substr(at, 1));
      continue;
    }
    const std::string_view directive = format.substr(at++, 2);
    const size_t known = directives.find(directive.back());
    if (known == std::string_view::npos || format.find(directive, at) != std::string_view::npos) {
      return std::nullopt;
    }
    pattern += fmt::format("(?:{})", patterns.at(known));
  }
  return pattern;
}

} // namespace

std::optional<std::string> portable_pattern(std::string_view source, bool is_search) {
  return Translator(source, is_search).run();
}

std::optional<std::string> pattern_of_format(std::string_view format) {
  if (trim(format) != format) {
    return std::nullopt;
  }
  std::vector<std::string> alternatives;
  for (const DaysOfMonths& calendar : {DaysOfMonths{"0[1-9]|1[0-9]|2[0-8]", "0[1-9]|1[0-2]"},
                                       {"29|30", "0[13-9]|1[0-2]"},
                                       {"31", "0[13578]|1[02]"}}) {
    auto pattern = pattern_with(format, calendar);
    if (!pattern) {
      return std::nullopt;
    }
    alternatives.push_back(std::move(*pattern));
  }
  // The 29th of February, in a leap year that is no century's first.
  constexpr std::string_view any_year = "[1-9][0-9]{3}";
  std::string leap_day = pattern_with(format, {"29", "02"}).value_or("");
  if (const size_t year = leap_day.find(any_year); year != std::string::npos) {
    alternatives.push_back(leap_day.replace(year, any_year.size(),
                                            "[1-9][0-9](?:0[48]|[2468][048]|[13579][26])|2000"));
  }
  return fmt::format("(?:{})", join(alternatives, "|"));
}

} // namespace assay::pushdown
