#include "detect/checks.hpp"
#include "detect/numbers.hpp"
#include "detect/scan.hpp"

#include <initializer_list>

namespace assay::detect {
namespace {

using Id = std::string_view;

int digit(Id id, size_t at) { return id[at] - '0'; }

int weighted(Id id, std::initializer_list<int> weights) {
  int sum = 0;
  size_t at = 0;
  for (const int weight : weights) {
    sum += weight * digit(id, at++);
  }
  return sum;
}

bool is_month_and_day(Id month, Id day) {
  return number_in(month) >= 1 && number_in(month) <= 12 && number_in(day) >= 1 &&
         number_in(day) <= 31;
}

bool has_date_at(Id id, size_t month) {
  return is_month_and_day(id.substr(month, 2), id.substr(month + 2, 2));
}

// Taxpayer numbers, which start with 9, have the same form.
bool is_us_ssn(Id id) {
  return !id.starts_with("000") && !id.starts_with("666") && id.substr(3, 2) != "00" &&
         !id.ends_with("0000");
}

bool is_uk_nino(Id id) { return id[8] <= 'D'; }

// The older ISBNs, most of which start lower, have the same check.
bool is_uk_nhs(Id id) {
  return id[0] >= '4' && weighted(id, {10, 9, 8, 7, 6, 5, 4, 3, 2, 1}) % 11 == 0;
}

bool is_spanish_dni(Id id) {
  std::string digits(id.substr(0, 8));
  if (is_one_of(id[0], "XYZ")) {
    digits[0] = static_cast<char>(id[0] - 'X' + '0');
  }
  return is_all_digits(digits) && "TRWAGMYFPDXBNJZSQVHLCKE"[remainder_of(digits, 23)] == id[8];
}

bool is_italian_fiscal_code(Id id) {
  constexpr std::array<int, 26> odd{1,  0,  5, 7, 9, 13, 15, 17, 19, 21, 2,  4,  18,
                                    20, 11, 3, 6, 8, 12, 14, 16, 10, 22, 25, 24, 23};
  int sum = 0;
  for (size_t at = 0; at < 15; ++at) {
    const int value = is_digit(id[at]) ? id[at] - '0' : id[at] - 'A';
    sum += at % 2 == 0 ? odd.at(static_cast<size_t>(value)) : value;
  }
  return id[15] == 'A' + sum % 26;
}

bool is_french_nir(Id id) {
  return is_one_of(id[0], "12") &&
         97 - remainder_of(id.substr(0, 13), 97) == number_in(id.substr(13));
}

bool is_german_tax_id(Id id) {
  int product = 10;
  for (size_t at = 0; at < 10; ++at) {
    const int sum = (digit(id, at) + product) % 10;
    product = (sum == 0 ? 10 : sum) * 2 % 11;
  }
  return id[0] != '0' && (11 - product) % 10 == digit(id, 10);
}

bool is_german_pension_number(Id id) { return is_month_and_day(id.substr(4, 2), id.substr(2, 2)); }

bool is_dutch_bsn(Id id) { return weighted(id, {9, 8, 7, 6, 5, 4, 3, 2, -1}) % 11 == 0; }

bool is_belgian_number(Id id) {
  const auto fits = [&](const std::string& digits) {
    return 97 - remainder_of(digits, 97) == number_in(id.substr(9));
  };
  const std::string digits(id.substr(0, 9));
  return fits(digits) || fits('2' + digits);
}

bool is_swiss_ahv(Id id) {
  return id.starts_with("756") && weighted(id, {1, 3, 1, 3, 1, 3, 1, 3, 1, 3, 1, 3, 1}) % 10 == 0;
}

bool is_portuguese_nif(Id id) {
  return id[0] <= '3' && weighted(id, {9, 8, 7, 6, 5, 4, 3, 2}) * 10 % 11 % 10 == digit(id, 8);
}

bool is_brazilian_cpf(Id id) {
  return weighted(id, {10, 9, 8, 7, 6, 5, 4, 3, 2}) * 10 % 11 % 10 == digit(id, 9) &&
         weighted(id, {11, 10, 9, 8, 7, 6, 5, 4, 3, 2}) * 10 % 11 % 10 == digit(id, 10);
}

bool is_polish_pesel(Id id) {
  return id[4] <= '3' && weighted(id, {1, 3, 7, 9, 1, 3, 7, 9, 1, 3, 1}) % 10 == 0;
}

bool is_swedish_number(Id id) {
  const Id last_ten = id.substr(id.size() - 10);
  return has_date_at(last_ten, 2) && passes_luhn(last_ten);
}

bool is_finnish_code(Id id) {
  return "0123456789ABCDEFHJKLMNPRSTUVWXY"[remainder_of(id.substr(0, 9), 31)] == id[9];
}

bool is_turkish_number(Id id) {
  return id[0] != '0' && weighted(id, {7, 9, 7, 9, 7, 9, 7, 9, 7}) % 10 == digit(id, 9) &&
         weighted(id, {1, 1, 1, 1, 1, 1, 1, 1, 1, 1}) % 10 == digit(id, 10);
}

// Verhoeff's check: a product in the symmetries of a pentagon.
bool is_aadhaar(Id id) {
  constexpr std::array<int, 10> step{1, 5, 7, 6, 2, 8, 3, 0, 9, 4};
  int check = 0;
  for (size_t at = 0; at < id.size(); ++at) {
    int value = digit(id, id.size() - 1 - at);
    for (size_t turn = 0; turn < at % 8; ++turn) {
      value = step.at(static_cast<size_t>(value));
    }
    const int rotation = (check < 5 ? check + value : check - value + 10) % 5;
    check = rotation + ((check < 5) == (value < 5) ? 0 : 5);
  }
  return id[0] >= '2' && check == 0;
}

bool is_indian_pan(Id id) { return id[3] == 'P'; }

bool is_chinese_id(Id id) {
  const int sum = weighted(id, {7, 9, 10, 5, 8, 4, 2, 1, 6, 3, 7, 9, 10, 5, 8, 4, 2});
  return is_one_of(id[6], "12") && has_date_at(id, 10) && "10X98765432"[sum % 11] == id[17];
}

bool is_korean_number(Id id) { return has_date_at(id, 2) && id[6] >= '1' && id[6] <= '4'; }

bool is_mexican_curp(Id id) { return has_date_at(id, 6) && is_one_of(id[10], "HMX"); }

bool is_south_african_id(Id id) { return has_date_at(id, 2) && id[10] <= '1' && passes_luhn(id); }

// In a layout, 9 is a digit, A a letter and * either.
struct Scheme {
  std::string_view compact;
  bool (*is_valid)(Id);
  // The ways to write it that are telling even with no label.
  std::array<std::string_view, 3> layouts{};
};

constexpr std::array<Scheme, 23> schemes{{
    {"999999999", is_us_ssn, {"999-99-9999"}},
    {"AA999999A", is_uk_nino, {"AA999999A", "AA 99 99 99 A", "AA 999999 A"}},
    {"9999999999", is_uk_nhs},
    {"*9999999A", is_spanish_dni, {"*9999999A", "*9999999-A", "99.999.999-A"}},
    {"AAAAAA99A99A999A", is_italian_fiscal_code, {"AAAAAA99A99A999A"}},
    {"999999999999999", is_french_nir, {"9 99 99 99 999 999 99", "9999999999999 99"}},
    {"99999999999", is_german_tax_id, {"99 999 999 999"}},
    {"99999999A999", is_german_pension_number, {"99999999A999", "99 999999 A 999"}},
    {"999999999", is_dutch_bsn, {"9999.99.999"}},
    {"99999999999", is_belgian_number, {"99.99.99-999.99"}},
    {"9999999999999", is_swiss_ahv, {"999.9999.9999.99"}},
    {"999999999", is_portuguese_nif},
    {"99999999999", is_brazilian_cpf, {"999.999.999-99", "999999999-99"}},
    {"99999999999", is_polish_pesel},
    {"9999999999", is_swedish_number, {"999999-9999"}},
    {"999999999999", is_swedish_number, {"99999999-9999"}},
    {"999999999*", is_finnish_code, {"999999-999A"}},
    {"99999999999", is_turkish_number},
    {"999999999999", is_aadhaar, {"9999 9999 9999"}},
    {"AAAAA9999A", is_indian_pan, {"AAAAA9999A"}},
    {"99999999999999999*", is_chinese_id, {"99999999999999999*"}},
    {"9999999999999", is_korean_number, {"999999-9999999"}},
    {"AAAA999999AAAAAA*9", is_mexican_curp, {"AAAA999999AAAAAA*9"}},
}};

// Valid in a column, but too like other numbers to be told in text.
constexpr std::array<Scheme, 2> column_schemes{{
    {"999999999", passes_luhn}, // Canada
    {"9999999999999", is_south_african_id},
}};

bool has_layout(std::string_view text, std::string_view layout) {
  return std::ranges::equal(text, layout, [](char byte, char wanted) {
    return wanted == '9'   ? is_digit(byte)
           : wanted == 'A' ? is_upper(byte)
           : wanted == '*' ? is_digit(byte) || is_upper(byte)
                           : byte == wanted;
  });
}

// Where the id that is written at this word in a telling layout ends, or 0.
size_t end_of_telling_id(const Scan& scan, size_t first) {
  const size_t begin = scan[first].begin;
  const size_t first_size = scan[first].size();
  for (const Scheme& scheme : schemes) {
    for (const std::string_view layout : scheme.layouts) {
      const size_t end = begin + layout.size();
      if (layout.size() < first_size ||
          (layout.size() > first_size && layout[first_size] != scan.byte(scan[first].end)) ||
          !has_layout(scan.text().substr(begin, layout.size()), layout) ||
          is_alphanumeric(scan.byte(end)) ||
          (is_one_of(scan.byte(end), "-. ") && is_digit(scan.byte(end + 1)) &&
           is_one_of(scan.byte(end), layout))) {
        continue;
      }
      if (scheme.is_valid(compacted(scan.slice(begin, end)))) {
        return end;
      }
    }
  }
  return 0;
}

// The last word of a number such as `AB 1234567` or `12.345.678-9`.
size_t end_of_groups(const Scan& scan, size_t first) {
  constexpr size_t most_groups = 7;
  size_t last = first;
  while (last - first < most_groups && scan.gap(last + 1).size() == 1 &&
         is_one_of(scan.gap(last + 1)[0], " -./") &&
         (scan[last + 1].is(shape::with_digits) ||
          (scan[last + 1].is(shape::upper) && scan[last + 1].size() == 1 &&
           scan.spelling(last + 1) != "I"))) {
    ++last;
  }
  return last;
}

// The letters before an id's digits.
bool is_prefix(const Scan& scan, size_t index) {
  const Word& word = scan[index];
  return word.is(shape::upper) && word.size() <= 3 && !word.on(list::any_kind) && !word.is_taken;
}

void find_id_at(Scan& scan, size_t first) {
  constexpr size_t cue_reach = 4;
  const Lists cue = scan.cue_before(first, list::any_kind | list::code, cue_reach);
  if (const size_t end = cue == list::code ? 0 : end_of_telling_id(scan, first); end != 0) {
    scan.add(Kind::national_id, scan[first].begin, end);
  } else if ((cue & list::national_id) != 0 &&
             (scan.cue_before(first, list::doubtful, cue_reach) == 0 ||
              scan[first - 1].is(shape::upper) || scan[first - 2].is(shape::upper))) {
    if (const size_t last = end_of_groups(scan, first);
        could_be_national_id(scan.spelling(first, last))) {
      scan.add_words(Kind::national_id, first, last);
    }
  }
}

} // namespace

uint32_t national_id_schemes(std::string_view value) {
  const std::string id = compacted(value);
  uint32_t valid = 0;
  const auto judge = [&](const Scheme& scheme) {
    // Nearly any nine digits make an SSN, which has no check digit.
    const bool passes =
        scheme.is_valid != is_us_ssn && has_layout(id, scheme.compact) && scheme.is_valid(id);
    valid = valid << 1U | (passes ? 1 : 0);
  };
  std::ranges::for_each(schemes, judge);
  std::ranges::for_each(column_schemes, judge);
  return valid;
}

bool could_be_national_id(std::string_view value) {
  const auto digits = std::ranges::count_if(value, is_digit);
  const auto letters = std::ranges::count_if(value, is_letter);
  return value.size() <= 26 && digits >= 4 && digits + letters >= 6 && letters <= 12;
}

void find_national_ids(Scan& scan) {
  for (const size_t first : scan.long_numbers()) {
    const bool is_within_number = scan.follows_space(first) && scan[first - 1].is(shape::number) &&
                                  scan.follows_space(first + 1) &&
                                  scan[first + 1].is(shape::number);
    if (is_prefix(scan, first - 1) && scan.gap(first).size() == 1) {
      find_id_at(scan, first - 1);
    }
    if (!scan[first].is_taken && !is_within_number) {
      find_id_at(scan, first);
    }
  }
}

} // namespace assay::detect
