#include "detect/evidence.hpp"

#include "detect/addresses.hpp"
#include "detect/checks.hpp"
#include "detect/names.hpp"
#include "detect/numbers.hpp"
#include "detect/value.hpp"

#include <assay/values/words.hpp>

namespace assay::detect {
namespace {

// No value of a kind is longer but a secret, and spans find that.
constexpr size_t longest_value = 512;
constexpr size_t most_categories = 8;

std::vector<std::string_view> different_values(const ColumnSample& column) {
  std::vector<std::string_view> different;
  for (const std::string& value : column.values) {
    if (!values::is_missing_marker(value)) {
      different.push_back(values::trim(value).substr(0, longest_value));
    }
  }
  std::ranges::sort(different);
  different.erase(std::unique(different.begin(), different.end()), different.end());
  return different;
}

// The kind whose spans make up the value. A name is left to `likeness_to_name`.
std::optional<Kind> kind_found(const Rules& rules, const Words& value) {
  const std::vector<Span> spans = rules.find_spans(value.text(), {});
  std::optional<Kind> kind;
  size_t words_left = 0;
  auto span = spans.begin();
  for (const Word& word : value) {
    while (span != spans.end() && span->end <= word.begin) {
      ++span;
    }
    if (span == spans.end() || span->begin >= word.end) {
      // An address may go on with its town and country.
      words_left += kind == Kind::address && !word.is(shape::lower) ? 0 : 1;
    } else if (!kind && span->kind != Kind::person_name) {
      kind = span->kind;
    }
  }
  return words_left == 0 ? kind : std::nullopt;
}

// "Maynard46", as user names and test data have it.
std::string without_numbering(const Words& value) {
  std::string text;
  for (size_t index = 0; index < value.size(); ++index) {
    const std::string_view word = value.spelling(index);
    const size_t size = word.find_last_not_of("0123456789") + 1;
    text.append(value.gap(index)).append(size >= 3 ? word.substr(0, size) : word);
  }
  return text;
}

void add_as_name(Evidence& evidence, const Words& value, double share) {
  const NameLikeness likeness = likeness_to_name(value);
  evidence.full_names += likeness >= NameLikeness::full ? share : 0;
  evidence.listed_names += likeness == NameLikeness::listed ? share : 0;
  evidence.name_words += likeness == NameLikeness::word ? share : 0;
  evidence.unknown_words += likeness == NameLikeness::unknown ? share : 0;
  evidence.places += likeness == NameLikeness::place ? share : 0;
  evidence.named_places +=
      likeness == NameLikeness::place && value.size() == 1 && value.has_word_on(list::any_name)
          ? share
          : 0;
  evidence.organisations += likeness == NameLikeness::organisation ? share : 0;
  evidence.several_words += value.size() > 1 ? share : 0;
  if (likeness >= NameLikeness::place) {
    std::vector<uint64_t>& hashes = evidence.name_candidates.emplace_back();
    for (size_t index = 0; index < value.size(); ++index) {
      hashes.push_back(hash_of(value.spelling(index)).value);
    }
  }
  const auto is_plain = [](const Word& word) {
    return word.is(shape::lower) && !word.on(list::stop | list::particle) && word.size() > 2;
  };
  evidence.labels +=
      value.size() <= 10 && value.has_shape(shape::letters) && std::ranges::none_of(value, is_plain)
          ? share
          : 0;
}

// Digits alone: with the zero of a national number, or of North America, India or Spain.
bool is_bare_phone(std::string_view digits) {
  if (digits.size() == 11 && digits[0] == '1') {
    digits.remove_prefix(1);
  }
  if (digits.starts_with('0')) {
    return digits.size() >= 10 && digits.size() <= 12 && digits[1] != '0';
  }
  return (digits.size() == 10 && digits[0] >= '2' && (digits[3] >= '2' || digits[0] >= '6')) ||
         (digits.size() == 9 && is_one_of(digits[0], "67"));
}

void add_as_number(Evidence& evidence, const Words& value, double share,
                   std::unordered_set<std::string_view>& seen) {
  const std::string_view text = value.text();
  const std::string compact = compacted(text);
  const bool is_long = is_all_digits(compact) && compact.size() >= 12 && compact.size() <= 24 &&
                       text.find_first_of(".,:") == std::string_view::npos;
  evidence.long_numbers += is_long ? share : 0;
  evidence.checked_cards += is_long && is_card(compact) ? share : 0;
  evidence.bare_phones += is_all_digits(text) && is_bare_phone(text) ? share : 0;
  const bool is_figure = !value.has_shape(shape::letters);
  evidence.phone_shapes += is_figure && could_be_phone(text) && !end_of_date(value, 0) ? share : 0;
  const auto has_three = [](const Word& word) { return word.size() == 3; };
  evidence.thousands +=
      is_figure && value.size() > 1 && std::all_of(value.begin() + 1, value.end(), has_three)
          ? share
          : 0;
  evidence.with_plus += text.starts_with('+') ? share : 0;
  if (value.size() == 4 && std::ranges::count(text, '.') == 3) {
    evidence.dotted_quads += share;
    const auto is_small = [&](size_t part) { return number_in(value.spelling(part)) < 32; };
    evidence.small_quads +=
        is_small(0) && is_small(1) && is_small(2) && !text.starts_with("10.") ? share : 0;
  }
  if (is_shaped_like_address(value)) {
    evidence.address_shapes += share;
    const auto is_new = [&](const Word& word) {
      return word.is(shape::capitalised | shape::upper) && word.size() > 3 &&
             !word.on(list::ordinary) && seen.insert(value.slice(word.begin, word.end)).second;
    };
    evidence.rare_streets += std::ranges::any_of(value, is_new) ? share : 0;
  }
  if (text.size() == 8 && is_all_digits(text) && number_in(text.substr(4, 2)) - 1 < 12 &&
      number_in(text.substr(6)) - 1 < 31) {
    evidence.dates += share;
    evidence.years.push_back(number_in(text.substr(0, 4)));
  }
  const auto last = end_of_date(value, 0);
  const size_t year = value[0].size() == 4 && value[0].is(shape::number) ? 0 : last.value_or(0);
  // A time of day other than midnight makes it an event.
  if (last && value[year].size() == 4 &&
      text.find_first_of("123456789", value[*last].end) == std::string_view::npos) {
    evidence.dates += share;
    evidence.years.push_back(number_in(value.spelling(year)));
  }
}

void add_mailbox_words(Evidence& evidence, const Words& value) {
  const size_t sign = value.text().find('@');
  for (size_t index = 0; index < value.size() && value[index].end <= sign; ++index) {
    std::string_view word = value.spelling(index);
    word = word.substr(0, word.find_first_of("0123456789"));
    // It may start with an initial.
    for (size_t skipped = 0; skipped < 2 && word.size() >= skipped + 3; ++skipped) {
      evidence.mailbox_words.insert(hash_of(word.substr(skipped)).value);
    }
  }
}

} // namespace

Evidence gather_evidence(const Rules& rules, const ColumnSample& column, std::string_view table) {
  Evidence evidence;
  evidence.header = read_header(rules.lexicon, column.name, table);
  const Header& header = evidence.header;
  const std::vector<std::string_view> different = different_values(column);
  evidence.values = different.size();
  evidence.repeats = column.values.size() >= 2 * different.size();
  evidence.is_categorical =
      different.size() <= most_categories &&
      column.values.size() >= 4 * std::max<size_t>(different.size(), 2) &&
      std::ranges::all_of(different, [](std::string_view text) {
        return text.size() <= 24 && text.find_first_of("@0123456789") == std::string_view::npos;
      });
  const double share = 1.0 / static_cast<double>(std::max<size_t>(different.size(), 1));
  std::array<double, 32> schemes{};
  std::unordered_set<std::string_view> street_words;
  for (const std::string_view text : different) {
    const Words value(rules.lexicon, text);
    const auto found = kind_found(rules, value);
    for (size_t index = 0; index < kind_names.size(); ++index) {
      const auto kind = static_cast<Kind>(index);
      evidence.found.at(index) += found == kind ? share : 0;
      evidence.fitting.at(index) += header.kinds.has(kind) && fits(kind, header, value) ? share : 0;
    }
    if (found == Kind::email) {
      add_mailbox_words(evidence, value);
    }
    if (value.has_shape(shape::mixed) && header.has(list::name | list::name_part | list::person)) {
      add_as_name(evidence, Words(rules.lexicon, without_numbering(value)), share);
    } else if (value.has_shape(shape::letters)) {
      add_as_name(evidence, value, share);
    }
    if (value.has_shape(shape::with_digits)) {
      add_as_number(evidence, value, share, street_words);
    }
    const uint32_t valid =
        text.size() >= 9 && could_be_national_id(text) ? national_id_schemes(text) : 0;
    for (size_t scheme = 0; valid != 0 && scheme < schemes.size(); ++scheme) {
      schemes.at(scheme) += (valid >> scheme & 1U) != 0 ? share : 0;
    }
  }
  evidence.checked_ids = std::ranges::max(schemes);
  std::ranges::sort(evidence.years);
  return evidence;
}

} // namespace assay::detect
