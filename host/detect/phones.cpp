#include "detect/checks.hpp"
#include "detect/numbers.hpp"
#include "detect/scan.hpp"

namespace assay::detect {
namespace {

constexpr size_t fewest_digits = 7;
constexpr size_t most_digits = 15;
constexpr size_t most_groups = 8;

// National ways to write a number that does not start with a zero.
struct Layout {
  std::string_view groups; // the size of each
  std::string_view first_digits;
  std::string_view marks; // before the last group
};

constexpr auto layouts = std::to_array<Layout>({
    {"334", "23456789", " -./"}, // North America
    {"1334", "1", " -."},
    {"333", "56789", " -"}, // Spain, Portugal, Poland
    {"3222", "6789", " "},  // Spain
    {"2322", "123456789", " -"},
    {"37", "3", " -/"},         // Italy
    {"55", "6789", " "},        // India
    {"254", "123456789", " -"}, // Brazil
    {"244", "123456789", "-"},
    {"244", "358", " "},   // Mexico
    {"344", "1", " -"},    // China
    {"13322", "78", " -"}, // Russia
});

// Digits in groups, as they are written.
struct Number {
  size_t first = 0;
  size_t last = 0;
  size_t begin = 0;
  size_t digits = 0;
  std::string groups;
  bool has_plus = false;
  bool has_brackets = false;
};

bool parts_groups(const Scan& scan, size_t index) {
  constexpr std::array<std::string_view, 14> marks{
      "-", ".", "/", ")", ") ", ")-", " (", "(", "-(", " - ", " / ", "/ ", "\u2013", "\u2011"};
  return scan.follows_space(index) || std::ranges::find(marks, scan.gap(index)) != marks.end();
}

// The digits of a group that may end in an extension, as `0199x12` does. 0 if it is no group.
size_t digits_of_group(const Scan& scan, size_t index) {
  const Word& word = scan[index];
  if (!word.is(shape::mixed)) {
    return word.is(shape::number) ? word.size() : 0;
  }
  const size_t end = scan.skip(word.begin, is_digit);
  return scan.byte(end) == 'x' && end - word.begin >= 3 &&
                 is_all_digits(scan.slice(end + 1, word.end))
             ? end - word.begin
             : 0;
}

Number start_number(const Scan& scan, size_t first) {
  Number number{.first = first, .begin = scan[first].begin, .groups = {}};
  const std::string_view before = scan.gap(first);
  number.has_brackets =
      (before.ends_with('(') || before.ends_with("(+")) && scan.gap(first + 1).starts_with(')');
  for (const std::string_view plus : {"+", "+ ", "+(", "%2B"}) {
    // After a word, it is a sum or a time zone.
    if (before.ends_with(plus) && (first == 0 || before.size() > plus.size()) &&
        (plus != "+ " || !scan[first - 1].is(shape::number))) {
      number.has_plus = true;
      number.begin -= plus.size();
    }
  }
  number.begin -= number.has_brackets && scan.byte(number.begin - 1) == '(' ? 1 : 0;
  return number;
}

bool is_amount(const Scan& scan, const Number& number) {
  const std::string_view after = scan.text().substr(scan[number.last].end, 4);
  return (number.groups.size() == 2 && scan.gap(number.last) == ".") ||
         (scan.gap(number.last + 1) == "," && scan[number.last + 1].size() == 2) ||
         after.ends_with("€") || after.starts_with("€") || scan.gap(number.first).ends_with('$') ||
         scan.gap(number.first).ends_with("€") || scan.gap(number.first).ends_with("£");
}

// With the zero that is dialled at home, or the two that are dialled for abroad.
bool is_dialled_with_zero(const Scan& scan, const Number& number) {
  const std::string_view start = scan.spelling(number.first);
  if (start.size() < 2 || start[0] != '0') {
    return false;
  }
  if (start[1] == '0') {
    return number.digits >= 11 && number.groups.size() >= 3 && start.size() <= 5 &&
           start.size() > 2 && start[2] != '0';
  }
  if (number.groups.size() == 1) {
    return number.digits >= 10 && number.digits <= 12 && scan.has_shape(shape::letters) &&
           scan.gap(number.first).find_first_of("/#=") == std::string_view::npos;
  }
  const bool is_zip_code = number.groups == "54" && scan.gap(number.last) == "-";
  return number.digits >= 9 && number.digits <= 13 &&
         start.size() <= (number.groups.size() == 2 && number.digits == 11 ? 7 : 5) &&
         !is_zip_code && number.groups.back() != '1' && number.groups != "324";
}

bool is_telling(const Scan& scan, const Number& number) {
  const char first_digit = scan.spelling(number.first)[0];
  if (number.has_plus) {
    return number.digits >= (number.groups.size() == 1 ? 10 : 8) && first_digit != '0';
  }
  if (number.has_brackets && number.digits >= 8 && number.digits <= 14 &&
      (number.groups[0] == '2' || number.groups[0] == '3' || first_digit == '0')) {
    return true;
  }
  const char mark = scan.follows_space(number.last) ? ' ' : scan.byte(scan[number.last].begin - 1);
  return is_dialled_with_zero(scan, number) ||
         std::ranges::any_of(layouts, [&](const Layout& layout) {
           return number.groups == layout.groups && is_one_of(first_digit, layout.first_digits) &&
                  is_one_of(mark, layout.marks);
         });
}

// Whether the number can end here, and not only further on.
bool can_end(const Scan& scan, const Number& number) {
  const size_t next = number.last + 1;
  const bool is_cut_short = scan.follows_space(next) && scan[next].is(shape::number) &&
                            scan.follows_space(number.last) && number.groups.size() > 1 &&
                            !is_continued(scan, next) && scan[next].size() > 2;
  return !is_continued(scan, number.last) && (!is_cut_short || number.has_plus);
}

bool is_phone(const Scan& scan, const Number& number) {
  constexpr size_t cue_reach = 5;
  if (number.digits < fewest_digits || !can_end(scan, number) || is_amount(scan, number)) {
    return false;
  }
  constexpr Lists phone_words = list::phone | list::phone_cue;
  const Lists cue = scan.cue_before(number.first, phone_words | list::code, cue_reach);
  if ((cue & phone_words) != 0) {
    return number.digits > 8 || number.groups.size() > 1 ||
           scan.cue_before(number.first, phone_words, 3) != 0;
  }
  return is_telling(scan, number) && (number.has_plus || number.has_brackets || cue == 0 ||
                                      scan.cue_before(number.first, list::code, 2) == 0);
}

// `x12` or `ext. 12`
size_t end_of_extension(const Scan& scan, size_t last) {
  const std::string_view next = scan.spelling(last + 1);
  if (!scan.follows_space(last + 1)) {
    return last;
  }
  if (next.starts_with('x') && is_all_digits(next.substr(1))) {
    return last + 1;
  }
  return scan[last + 1].on(list::phone_extension) && scan[last + 2].is(shape::number) &&
                 scan.gap(last + 2).size() <= 2
             ? last + 2
             : last;
}

bool is_within_spaced_number(const Scan& scan, size_t index) {
  return scan.follows_space(index) && scan[index - 1].is(shape::number) &&
         !scan[index - 1].is_taken && !is_continuation_of_code(scan, index - 1) &&
         scan.follows_space(index + 1);
}

} // namespace

bool could_be_phone(std::string_view value) {
  const auto digits = static_cast<size_t>(std::ranges::count_if(value, is_digit));
  const size_t mark = value.find_last_of(".,");
  // A spreadsheet may have left ".0" on it.
  const bool is_decimal = mark != std::string_view::npos && !value.ends_with(".0") &&
                          value.size() - mark <= 3 && std::ranges::count(value, value[mark]) == 1;
  return digits >= fewest_digits && !is_decimal;
}

void find_phones(Scan& scan) {
  for (const size_t first : scan.long_numbers()) {
    if (scan[first].is_taken || digits_of_group(scan, first) == 0 ||
        is_within_spaced_number(scan, first)) {
      continue;
    }
    Number number = start_number(scan, first);
    std::optional<size_t> found;
    for (size_t last = first; last < first + most_groups; ++last) {
      const size_t digits = digits_of_group(scan, last);
      if (digits == 0 || scan[last].is_taken || number.digits + digits > most_digits ||
          (last > first && !parts_groups(scan, last))) {
        break;
      }
      number.last = last;
      number.digits += digits;
      number.groups += static_cast<char>('0' + digits);
      found = is_phone(scan, number) ? last : found;
    }
    if (found) {
      scan.add(Kind::phone, number.begin, scan[end_of_extension(scan, *found)].end);
    }
  }
}

} // namespace assay::detect
