#include "detect/header.hpp"

#include "base/text.hpp"
#include "detect/words.hpp"

namespace assay::detect {
namespace {

constexpr size_t longest_name = 200;
constexpr size_t longest_phrase = 5;

// "billingAddress1" as "billing Address 1".
std::string with_words_apart(std::string_view name) {
  std::string apart;
  for (size_t at = 0; at < name.size(); ++at) {
    const char before = at == 0 ? ' ' : name[at - 1];
    const char after = at + 1 < name.size() ? name[at + 1] : ' ';
    const bool is_plural = after == 's' && (at + 2 == name.size() || !is_lower(name[at + 2]));
    if ((is_upper(name[at]) &&
         (is_lower(before) || (is_upper(before) && is_lower(after) && !is_plural))) ||
        is_digit(name[at]) != is_digit(before)) {
      apart += ' ';
    }
    apart += name[at] == '\\' || name[at] == '%' ? ' ' : name[at];
  }
  return apart;
}

Lists header_lists_of(const Lexicon& lexicon, std::string_view term) {
  return lexicon.lists_of(hash_of(term)) & (list::header_words | list::doubtful | list::key);
}

// As it is, or without the ending of a plural or of the first part of a German compound.
Lists lists_of_term(const Lexicon& lexicon, std::string_view term) {
  Lists lists = header_lists_of(lexicon, term);
  for (size_t cut = 1; cut <= 2 && lists == 0 && term.size() >= cut + 2; ++cut) {
    const std::string ending = ascii_lower(term.substr(term.size() - cut));
    if (ending == "s" || (term.size() > 5 && (ending == "n" || ending == "es" || ending == "en"))) {
      lists = header_lists_of(lexicon, term.substr(0, term.size() - cut));
    }
  }
  return lists;
}

// "Rechnungsadresse", "custemail", "phonenum"
Lists lists_of_compound(const Lexicon& lexicon, std::string_view word) {
  constexpr size_t longest = 40;
  constexpr size_t telling = 5;
  Lists best = 0;
  for (size_t cut = 2; cut + 2 <= word.size() && word.size() <= longest; ++cut) {
    if (is_continuation(word[cut])) {
      continue;
    }
    const Lists head = cut < 3 ? 0 : lists_of_term(lexicon, word.substr(0, cut));
    const Lists tail = lists_of_term(lexicon, word.substr(cut));
    if (head != 0 && tail != 0 && (cut > 3 || (head & (list::any_kind | list::person)) != 0)) {
      return head | tail;
    }
    if (best == 0 && tail != 0 && word.size() - cut >= (tail == list::name ? 4 : telling)) {
      best = tail;
    } else if (best == 0 && head != 0 && cut > telling) {
      best = head | list::about; // its last part is unknown, and says what it is
    }
  }
  return best;
}

struct Reading {
  Lists lists = 0;
  bool is_sure = false; // of a kind
  bool is_plural = false;
  bool has_other_word = false;
  bool has_long_word = false;
  bool has_ordinary_word = false;
  size_t words = 0;
};

// The longest phrase wins, so "IP address" names no street.
Reading read_key(const Lexicon& lexicon, std::string_view key) {
  const std::string apart = with_words_apart(cut_to_bytes(key, longest_name));
  const Words words(lexicon, apart);
  Reading reading;
  for (size_t first = 0; first < words.size(); ++first) {
    Lists lists = 0;
    size_t last = std::min(first + longest_phrase, words.size());
    while (lists == 0 && last-- > first) {
      lists = lists_of_term(lexicon, words.spelling(first, last));
    }
    const Word& word = words[first];
    if (lists == 0 && word.is(shape::letters) && !word.on(list::ordinary | list::proper)) {
      lists = lists_of_compound(lexicon, words.spelling(first));
    } else if (lists != 0) {
      reading.is_plural |= (lists & ~words.phrase(first, last) & list::any_kind) != 0;
      first = last;
    }
    constexpr Lists harmless =
        list::any_kind | list::person | list::identifier | list::name | list::name_part;
    reading.lists |= lists;
    reading.is_sure |= (lists & list::any_kind) != 0 && (lists & list::doubtful) == 0;
    reading.has_other_word |=
        (lists & harmless) == 0 && !word.is(shape::number) && !word.on(list::qualifier);
    const bool is_ordinary = word.size() > 2 && word.on(list::ordinary);
    // Figures are most often a first row that was taken for the header.
    reading.has_long_word |= (word.size() > 3 && !word.is(shape::number)) || is_ordinary;
    reading.has_ordinary_word |= is_ordinary;
    reading.words += word.is(shape::letters) ? 1 : 0;
  }
  // "column_3", "Field 12", "attr7"
  if (reading.words == 1 && words.size() == 2 && words[1].is(shape::number) &&
      (reading.lists & ~(list::thing | list::version)) == 0) {
    return {};
  }
  return reading;
}

Header read_afresh(const Lexicon& lexicon, std::string_view name, std::string_view table) {
  // A dot with a space beside it ends an abbreviation or a sentence, not a key.
  const size_t dot = name.rfind('.');
  const bool is_path = dot != std::string_view::npos && dot >= 2 && dot + 1 < name.size() &&
                       name[dot + 1] != ' ' && !name.ends_with('.');
  const std::string_view path = is_path ? name.substr(0, dot) : "";
  const Reading own = read_key(lexicon, is_path ? name.substr(dot + 1) : name);
  const Reading outer = read_key(lexicon, is_path ? path.substr(path.rfind('.') + 1) : table);

  Header header;
  header.own = own.lists;
  header.outer = outer.lists;
  header.is_plain = own.is_sure && !header.has(list::about | list::place_field);
  header.is_exact = header.is_plain && !own.has_other_word;
  header.is_bare_name = header.has(list::name | list::name_part) && !own.has_other_word;
  header.is_plural = own.is_plural;
  header.is_opaque = own.lists == 0 && !own.has_long_word;
  header.is_unknown = own.lists == 0 && !own.has_ordinary_word;
  Lists kinds = header.own & list::any_kind;
  if (kinds == 0 && is_path &&
      !header.has(list::about | list::place_field | list::thing | list::code | list::name)) {
    kinds = header.outer & list::any_kind;
  }
  // `MAILGUN_KEY`, but not `order_key`.
  if (kinds == 0 && header.has(list::key) && !header.has(list::code | list::thing | list::person)) {
    kinds = list::secret;
  }
  if (header.has(list::name) && header.has(list::person) && header.is_for_people()) {
    kinds |= list::person_name;
  }
  header.kinds = {static_cast<uint16_t>(kinds)};
  return header;
}

} // namespace

bool Header::is_for_people() const {
  if (has(list::place_field | list::about) && !has(list::person_name)) {
    return false;
  }
  if (has(list::person_name | list::person)) {
    return !has(list::thing) || has(list::person_name);
  }
  return is_bare_name && (outer & (list::person | list::name)) != 0 && (outer & list::thing) == 0;
}

bool Header::is_for_things() const {
  if (has(list::person_name | list::person | list::free_text)) {
    return has(list::place_field);
  }
  return has(list::thing | list::place_field) ||
         (has(list::name) && (outer & (list::thing | list::place_field)) != 0 &&
          (outer & list::person) == 0);
}

Kinds Header::lookalikes() const {
  Lists lists = 0;
  if (is_for_things()) {
    lists |= list::person_name;
  }
  if (has(list::code) && !has(list::free_text | list::person | list::any_kind)) {
    lists |= list::phone | list::national_id | list::card;
  }
  if (has(list::version) && !has(list::free_text | list::person | list::any_kind)) {
    lists |= list::ip;
  }
  return {static_cast<uint16_t>(lists)};
}

Header read_header(const Lexicon& lexicon, std::string_view name, std::string_view table) {
  if (!table.empty() || name.size() > longest_name) {
    return read_afresh(lexicon, name, table);
  }
  // A document's keys and a log's labels come again and again.
  struct Known {
    std::string name;
    uint64_t lexicon = 0;
    Header header;
  };
  thread_local std::vector<Known> recent(1024);
  Known& known = recent[std::hash<std::string_view>()(name) % recent.size()];
  if (known.name != name || known.lexicon != lexicon.fingerprint()) {
    known = {std::string(name), lexicon.fingerprint(), read_afresh(lexicon, name, {})};
  }
  return known.header;
}

} // namespace assay::detect
