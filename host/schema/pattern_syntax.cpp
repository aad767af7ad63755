// From ECMA-262 syntax to PCRE2's. What only PCRE2 understands is an error, never passed through.
#include "base/error.hpp"
#include "base/text.hpp"
#include "schema/characters.hpp"
#include "schema/pattern.hpp"

#include <charconv>
#include <optional>

namespace assay::schema {
namespace {

constexpr std::string_view spaces = R"(\x09-\x0d\x20\xa0\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029})"
                                    R"(\x{202f}\x{205f}\x{3000}\x{feff})";
constexpr std::string_view non_spaces =
    R"(\x00-\x08\x0e-\x1f\x21-\x9f\xa1-\x{167f}\x{1681}-\x{1fff}\x{200b}-\x{2027})"
    R"(\x{202a}-\x{202e}\x{2030}-\x{205e}\x{2060}-\x{2fff}\x{3001}-\x{fefe}\x{ff00}-\x{10ffff})";

// PCRE2 knows general categories only by their short names.
constexpr std::string_view categories =
    " Letter=L Cased_Letter=L& LC=L& Uppercase_Letter=Lu Lowercase_Letter=Ll Titlecase_Letter=Lt"
    " Modifier_Letter=Lm Other_Letter=Lo Mark=M Combining_Mark=M Nonspacing_Mark=Mn"
    " Spacing_Mark=Mc Enclosing_Mark=Me Number=N Decimal_Number=Nd digit=Nd Letter_Number=Nl"
    " Other_Number=No Punctuation=P punct=P Connector_Punctuation=Pc Dash_Punctuation=Pd"
    " Open_Punctuation=Ps Close_Punctuation=Pe Initial_Punctuation=Pi Final_Punctuation=Pf"
    " Other_Punctuation=Po Symbol=S Math_Symbol=Sm Currency_Symbol=Sc Modifier_Symbol=Sk"
    " Other_Symbol=So Separator=Z Space_Separator=Zs Line_Separator=Zl Paragraph_Separator=Zp"
    " Other=C Control=Cc cntrl=Cc Format=Cf Surrogate=Cs Private_Use=Co Unassigned=Cn"
    " Assigned=^Cn ";

std::string_view property_name(std::string_view name) {
  if (!take(name, "General_Category=")) {
    take(name, "gc=");
  }
  const size_t at = categories.find(fmt::format(" {}=", name));
  if (at == std::string_view::npos) {
    return name;
  }
  const std::string_view rest = categories.substr(at + name.size() + 2);
  return rest.substr(0, rest.find(' '));
}

class Translator {
public:
  explicit Translator(std::string_view source) : rest_(source) {}

  std::string run() {
    while (!rest_.empty()) {
      const bool repeated = quantifier();
      if (repeated && !repeatable_) {
        fail("a repeat has nothing to repeat");
      }
      repeatable_ = !repeated && term();
    }
    return std::move(out_);
  }

private:
  // Copies `text` if it comes next.
  bool pass(std::string_view text) {
    const bool found = take(rest_, text);
    out_ += found ? text : "";
    return found;
  }

  std::string_view take_until(char closer) {
    const size_t end = rest_.find(closer);
    if (end == std::string_view::npos) {
      fail("a closing {} is missing", closer);
    }
    const std::string_view inside = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return inside;
  }

  bool counted_repeat() {
    if (rest_.size() < 3 || rest_[0] != '{' || !is_digit(rest_[1])) {
      return false;
    }
    const size_t end = rest_.find_first_not_of("0123456789,", 1);
    const std::string_view counts = rest_.substr(0, end);
    return end != std::string_view::npos && rest_[end] == '}' &&
           counts.find(',') == counts.rfind(',') && pass(rest_.substr(0, end + 1));
  }

  bool quantifier() {
    const bool found = pass("*") || pass("+") || pass("?") || counted_repeat();
    if (found) {
      pass("?");
    }
    return found;
  }

  // Returns whether a repeat may follow.
  bool term() {
    if (pass("^") || pass("$") || pass("|") || pass("\\b") || pass("\\B") || group_start()) {
      return false;
    }
    if (take(rest_, ".")) {
      out_ += R"([^\n\r\x{2028}\x{2029}])";
    } else if (take(rest_, "[")) {
      character_class();
    } else if (const auto set = set_escape()) {
      out_ += '[' + *set + ']';
    } else if (!pass(")") && !back_reference()) {
      out_ += character();
    }
    return true;
  }

  bool group_start() {
    if (!pass("(")) {
      return false;
    }
    if (pass("?:") || pass("?=") || pass("?!") || pass("?<=") || pass("?<!")) {
      return true;
    }
    if (pass("?<")) {
      out_.append(take_until('>')) += '>';
    } else if (rest_.starts_with('?')) {
      fail("ECMA-262 has no inline flags, comments or (?P groups");
    }
    return true;
  }

  bool back_reference() {
    if (pass("\\k<")) {
      out_.append(take_until('>')) += '>';
      return true;
    }
    if (rest_.size() < 2 || rest_[0] != '\\' || !is_digit(rest_[1]) || rest_[1] == '0') {
      return false;
    }
    const std::string_view digits = rest_.substr(1, rest_.find_first_not_of("0123456789", 1) - 1);
    out_ += fmt::format("\\g{{{}}}", digits);
    rest_.remove_prefix(digits.size() + 1);
    return true;
  }

  void character_class() {
    out_ += '[';
    pass("^");
    while (!pass("]")) {
      if (const auto set = set_escape()) {
        out_ += *set;
        continue;
      }
      out_ += character();
      if (!rest_.starts_with("-]") && take(rest_, "-")) {
        // Next to a set, a hyphen stands for itself.
        const auto set = set_escape();
        out_ += set ? "\\-" + *set : '-' + character();
      }
    }
  }

  // An escape for many characters, as the inside of a class.
  std::optional<std::string> set_escape() {
    for (const char* same : {"\\d", "\\D", "\\w", "\\W"}) {
      if (take(rest_, same)) {
        return same;
      }
    }
    const bool negated = rest_.starts_with("\\S") || rest_.starts_with("\\P");
    if (take(rest_, "\\s") || take(rest_, "\\S")) {
      return std::string(negated ? non_spaces : spaces);
    }
    if (take(rest_, "\\p{") || take(rest_, "\\P{")) {
      return fmt::format("\\{}{{{}}}", negated ? 'P' : 'p', property_name(take_until('}')));
    }
    return std::nullopt;
  }

  std::string character() {
    const uint32_t code = take(rest_, "\\") ? escaped_code() : literal_code();
    return fmt::format("\\x{{{:x}}}", code);
  }

  uint32_t literal_code() {
    if (rest_.empty()) {
      fail("it ends inside a class or an escape");
    }
    uint32_t code = static_cast<unsigned char>(rest_[0]);
    size_t size = 1;
    for (; size < rest_.size() && is_continuation(rest_[size]); ++size) {
      code = code << 6U | (static_cast<unsigned char>(rest_[size]) & 0x3FU);
    }
    rest_.remove_prefix(size);
    return size == 1 ? code : code & ((1U << (5 * std::min<size_t>(size, 4) + 1)) - 1);
  }

  uint32_t escaped_code() {
    constexpr std::string_view names = "btnvfr"; // of the codes from 8 on
    const uint32_t code = literal_code();
    const char letter = code < 0x80 ? static_cast<char>(code) : ' ';
    if (!is_alphanumeric(letter)) {
      return code;
    }
    if (is_one_of(letter, names)) {
      return static_cast<uint32_t>(8 + names.find(letter));
    }
    if (letter == '0' && (rest_.empty() || !is_digit(rest_[0]))) {
      return 0;
    }
    if (letter == 'c' && !rest_.empty() && is_letter(rest_[0])) {
      return literal_code() % 32;
    }
    if (letter != 'x' && letter != 'u') {
      fail("ECMA-262 has no escape \\{}", letter);
    }
    return letter == 'x' ? hex_code(2) : unicode_code();
  }

  uint32_t unicode_code() {
    if (take(rest_, "{")) {
      const uint32_t code = hex_code(rest_.find('}'));
      take(rest_, "}");
      return code;
    }
    const uint32_t code = hex_code(4);
    const std::string_view before = rest_;
    if (code >> 10U == 0xD800 >> 10 && !rest_.starts_with("\\u{") && take(rest_, "\\u")) {
      if (const uint32_t low = hex_code(4); low >> 10U == 0xDC00 >> 10) {
        return 0x10000 + ((code & 0x3FFU) << 10U) + (low & 0x3FFU);
      }
    }
    rest_ = before;
    return code;
  }

  uint32_t hex_code(size_t size) {
    const std::string_view digits = rest_.substr(0, size);
    uint32_t code = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), code, 16);
    if (digits.size() != size || error != std::errc{} || end != digits.end()) {
      fail("a \\x or \\u escape lacks its hex digits");
    }
    rest_.remove_prefix(size);
    return code;
  }

  std::string_view rest_;
  std::string out_;
  bool repeatable_ = false;
};

} // namespace

std::string translate_pattern(std::string_view source) { return Translator(source).run(); }

} // namespace assay::schema
