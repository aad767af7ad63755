#include "detect/value.hpp"

#include "detect/addresses.hpp"
#include "detect/checks.hpp"
#include "detect/names.hpp"
#include "detect/numbers.hpp"

#include <assay/values/words.hpp>

namespace assay::detect {
namespace {

size_t digits_in(std::string_view text) {
  return static_cast<size_t>(std::ranges::count_if(text, is_digit));
}

bool is_date(const Words& value) {
  const auto last = end_of_date(value, 0);
  return last && !(value.gap(*last + 1) == value.gap(*last) && value.gap(*last) != " ");
}

// `yes`, `N`, `oui`
bool is_flag(const Words& value) {
  return value.size() == 1 && (value[0].size() == 1 || value[0].on(list::stop));
}

// Words, as against a flag, a figure or a date.
bool is_text(const Words& value) {
  return value.has_shape(shape::letters | shape::mixed) && !is_flag(value) && !is_date(value);
}

// What stands in for a secret: `${DB_PASSWORD}`, `<your key>`, `********`.
bool is_placeholder(std::string_view text) {
  return text.starts_with("${") || text.starts_with("{{") || text.starts_with("#{") ||
         (text.starts_with('<') && text.ends_with('>')) ||
         text.find_first_not_of("*xX.") == std::string_view::npos;
}

bool is_ordinary(const Words& value) {
  return std::ranges::all_of(value, [](const Word& word) { return word.on(list::ordinary); });
}

// `Server=db;Password=x`. Its secret is found as a span, and the rest is worth reading.
bool is_connection_string(const Words& value) {
  return value.may_have_mark(";") && std::ranges::any_of(value, [&](const Word& word) {
           return word.on(list::secret) && value.byte(word.end) == '=';
         });
}

bool fits_secret(const Header& header, const Words& value) {
  const std::string_view text = value.text();
  if (!value.has_shape(shape::letters | shape::mixed)) {
    // A PIN or a card's code, but no count of tokens.
    return header.is_plain && !header.is_plural && is_all_digits(text) &&
           text.size() >= (header.kinds.has(Kind::card) ? 3 : 4);
  }
  if (!is_text(value) || is_placeholder(text) || header.has(list::about)) {
    return false;
  }
  if (header.is_plain) {
    return true;
  }
  if (header.has(list::key) && !header.has(list::secret) && (header.outer & list::secret) == 0) {
    return text.size() >= 24 && value.size() <= 3 && std::ranges::any_of(text, is_upper) &&
           std::ranges::any_of(text, is_lower) && digits_in(text) > 0 &&
           text.find('.') == std::string_view::npos;
  }
  // `token` and `credentials.id` may hold anything.
  return text.size() >= (header.has(list::secret) ? 6 : 16) && !is_connection_string(value) &&
         text.find(' ') == std::string_view::npos && text.find("://") == std::string_view::npos &&
         (value.has_shape(shape::with_digits | shape::camel) ||
          (text.size() >= 12 && !is_ordinary(value)));
}

bool fits_birth_date(const Header& header, const Words& value) {
  const std::string_view text = value.text();
  if (header.has(list::about)) {
    return false;
  }
  if (is_date(value)) {
    return true;
  }
  if (header.is_plural || header.has(list::place_field)) {
    return false;
  }
  // With no year, with no marks, or as a count of days or seconds.
  const bool is_short = value.size() == 2 && digits_in(text) <= 4 && digits_in(text) > 0 &&
                        value.gap(1) != "." && value.gap(1) != ",";
  return is_short || (digits_in(text) >= 5 && value.size() <= 8);
}

bool fits_name(const Header& header, const Words& value) {
  if (header.is_plain) {
    return is_text(value);
  }
  const NameLikeness likeness = likeness_to_name(value);
  return likeness > NameLikeness::unknown ||
         (likeness == NameLikeness::unknown && !value[0].is(shape::lower));
}

bool fits_address(const Header& header, const Words& value) {
  // Not the address of a page, a device or a place in memory.
  const bool is_for_post = is_text(value) && value.text().find("://") == std::string_view::npos &&
                           (value.text().find(' ') != std::string_view::npos ||
                            !value.has_shape(shape::with_digits | shape::lower));
  return (header.is_plain && is_for_post) || is_shaped_like_address(value);
}

bool fits_phone(const Header& header, const Words& value) {
  const std::string_view text = value.text();
  if (header.is_exact && is_text(value)) {
    return true;
  }
  // A short plain number under `Mobile` is a count.
  const bool is_count =
      !header.is_plain && header.has(list::doubtful) && is_all_digits(text) && text.size() < 8;
  return !is_date(value) && could_be_phone(text) && !is_count && value.size() <= 16 &&
         !header.has(list::about | list::code) &&
         std::ranges::count_if(text, is_letter) <= (header.is_plain ? 24 : 4);
}

} // namespace

bool fits(Kind kind, const Header& header, const Words& value) {
  const std::string_view text = value.text();
  const bool is_number = !is_date(value) && could_be_phone(text);
  switch (kind) {
  case Kind::email:
    return (header.is_exact && is_text(value)) ||
           (text.find('@', 1) != std::string_view::npos && value.size() <= 16);
  case Kind::phone:
    return fits_phone(header, value);
  case Kind::card:
    return is_number && !header.has(list::about | list::code) && digits_in(text) >= 12 &&
           digits_in(text) <= 19 && !value.has_shape(shape::mixed);
  case Kind::iban:
    return is_number && !header.has(list::about) && text.size() <= 48;
  case Kind::national_id:
    return !is_date(value) && !header.has(list::about) && could_be_national_id(text) &&
           (is_number || text.find_first_of(".,") == std::string_view::npos);
  case Kind::ip:
    return !header.has(list::version) && is_ip_address(text);
  case Kind::person_name:
    return fits_name(header, value);
  case Kind::address:
    return fits_address(header, value);
  case Kind::birth_date:
    return fits_birth_date(header, value);
  case Kind::secret:
    return fits_secret(header, value);
  }
  return false;
}

std::optional<Kind> kind_under(const Header& header, const Words& value) {
  if (value.size() == 0 || values::is_missing_marker(value.text())) {
    return std::nullopt;
  }
  for (size_t index = 0; index < kind_names.size(); ++index) {
    const auto kind = static_cast<Kind>(index);
    if (header.kinds.has(kind) && fits(kind, header, value)) {
      return kind;
    }
  }
  if (header.is_for_things() || !header.has(list::person | list::name | list::name_part)) {
    return std::nullopt;
  }
  const NameLikeness likeness = likeness_to_name(value);
  const bool is_capitalised = !value[0].is(shape::lower);
  const bool is_name =
      likeness >= NameLikeness::full || (is_capitalised && likeness == NameLikeness::word) ||
      (is_capitalised && likeness == NameLikeness::unknown && header.is_for_people() &&
       (value.size() > 1 || header.has(list::name | list::name_part)));
  return is_name ? std::optional(Kind::person_name) : std::nullopt;
}

} // namespace assay::detect
