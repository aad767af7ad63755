// Values that a text labels: `password=x`, `"surname": "x"`, `<dob>x</dob>`, `--token x`.
#include "detect/scan.hpp"
#include "detect/value.hpp"

namespace assay::detect {
namespace {

constexpr size_t longest_value = 16384;
constexpr size_t longest_bare_value = 256;
constexpr size_t most_key_words = 5;

struct Labelled {
  size_t begin = 0;
  size_t end = 0;
  // Whether quotes, tags or `=` show that all of it is the value, and no sentence goes on.
  bool is_delimited = false;
};

bool is_blank(char byte) { return byte == ' ' || byte == '\t'; }

Labelled up_to(const Scan& scan, size_t begin, std::string_view stops, size_t longest) {
  const std::string_view rest = scan.text().substr(begin, longest);
  return {begin, begin + values::trim(rest.substr(0, rest.find_first_of(stops))).size(), true};
}

// The value at this offset, if it is in quotes, which a string around them may have escaped.
std::optional<Labelled> quoted_at(const Scan& scan, size_t at) {
  const bool is_escaped = scan.byte(at) == '\\';
  const std::string_view quote =
      scan.text().substr(std::min(at, scan.text().size()), is_escaped ? 2 : 1);
  if (quote.empty() || !is_one_of(quote.back(), "\"'`")) {
    return std::nullopt;
  }
  const size_t begin = at + quote.size();
  const std::string_view rest = scan.text().substr(begin, longest_value);
  size_t end = 0;
  while (end < rest.size() && rest[end] != '\n' && !rest.substr(end).starts_with(quote)) {
    end += rest[end] == '\\' ? 2 : 1;
  }
  return Labelled{begin, begin + std::min(end, rest.size()), true};
}

// Where the `:`, `=` or `>` stands that makes this word the end of a key.
std::optional<size_t> sign_after(const Scan& scan, size_t key) {
  size_t at = scan[key].end;
  if (scan.byte(at) == '>' && !scan.gap(key).ends_with('/')) {
    return at;
  }
  at += scan.byte(at) == '\\' ? 1 : 0;
  at += is_one_of(scan.byte(at), "\"'") ? 1 : 0;
  at = scan.skip(at, is_blank);
  const bool is_sign = is_one_of(scan.byte(at), ":=") && !is_one_of(scan.byte(at + 1), ":=") &&
                       !scan.text().substr(at).starts_with("://");
  return is_sign ? std::optional(at) : std::nullopt;
}

std::optional<Labelled> value_after(const Scan& scan, size_t first, size_t at) {
  const char sign = scan.byte(at);
  if (sign == '>') {
    const Labelled value = up_to(scan, scan.skip(at + 1, is_blank), "<\n", longest_bare_value);
    const size_t end = scan.skip(value.end, is_blank);
    const bool is_closed = scan.byte(end) == '<' && scan.byte(end + 1) == '/';
    return is_closed || value.end - value.begin == longest_bare_value ? std::optional(value)
                                                                      : std::nullopt;
  }
  const size_t begin = scan.skip(at + (scan.byte(at + 1) == '>' ? 2 : 1), is_blank);
  if (is_one_of(scan.byte(begin), "{[")) {
    return std::nullopt;
  }
  if (const auto quoted = quoted_at(scan, begin)) {
    return quoted;
  }
  if (sign == '=' && begin == at + 1) {
    const bool is_in_connection_string =
        scan.gap(first) == ";" &&
        scan.slice(at - std::min(at, longest_bare_value), at).find('=') != std::string_view::npos;
    return up_to(scan, begin, is_in_connection_string ? "\r\n;\"" : " \t\r\n&;\"'",
                 longest_bare_value);
  }
  Labelled value = up_to(scan, begin, "\r\n,;|}\"(", longest_bare_value);
  value.is_delimited = sign == '=';
  return value;
}

// The first word of the key that ends at this word.
size_t start_of_key(const Scan& scan, size_t last) {
  size_t first = last;
  while (first > 0 && last - first < most_key_words && scan.gap(first).size() == 1 &&
         is_one_of(scan.gap(first)[0], "_-.")) {
    --first;
  }
  // "Date of birth", "Product name"
  for (size_t start = last - std::min(last, most_key_words - 1);
       start < first && scan[last].on(list::phrase_end); ++start) {
    if ((scan.phrase(start, last) & list::header_words) != 0) {
      return start;
    }
  }
  return scan.follows_space(first) && scan[last].on(list::name) &&
                 scan[first - 1].on(list::thing | list::person | list::place_field)
             ? first - 1
             : first;
}

// Up to the next space, without the marks that end a sentence.
Labelled first_run(const Scan& scan, size_t begin) {
  Labelled run = up_to(scan, begin, " \t\r\n\"", longest_bare_value);
  while (run.end > begin && is_one_of(scan.byte(run.end - 1), ".,;)}'")) {
    --run.end;
  }
  return run;
}

// Not a word, a figure or a date that a sentence about passwords might go on with.
bool looks_like_password(const Words& value) {
  const std::string_view text = value.text();
  return text.size() >= 6 &&
         (value.has_shape(shape::mixed | shape::camel) ||
          (value.has_shape(shape::letters) &&
           (value.has_shape(shape::number) || text.find_first_of("!#$%&*@^+") != text.npos)));
}

void add_secret(Scan& scan, const Header& header, const Labelled& whole) {
  const Labelled value = whole.is_delimited ? whole : first_run(scan, whole.begin);
  const Words words(scan.lexicon(), scan.slice(value.begin, value.end));
  const bool is_sentence =
      value.end + 1 < whole.end && !looks_like_password(words) && words[0].on(list::ordinary);
  if (!is_sentence && kind_under(header, words) == Kind::secret) {
    const bool was_cut = value.end - value.begin == longest_bare_value;
    // `Cookie: sid=x`
    const bool has_own_key =
        !header.is_plain && words.gap(1) == "=" && words[0].is(shape::lower | shape::upper);
    scan.add(Kind::secret, value.begin + (has_own_key ? words[1].begin : 0),
             was_cut ? up_to(scan, value.end, " \t\r\n&;\"'<", longest_value).end : value.end);
  }
}

void find_value_of_key(Scan& scan, size_t key, size_t sign) {
  const size_t first = start_of_key(scan, key);
  // In `"Phone:" and`, the quote after the sign closes the one before the key.
  if (scan.gap(first).ends_with('"') && sign == scan[key].end &&
      is_one_of(scan.byte(sign + 1), "\"\\")) {
    return;
  }
  const Header header = read_header(scan.lexicon(), scan.spelling(first, key));
  const auto found = header.may_be_personal() ? value_after(scan, first, sign) : std::nullopt;
  if (!found || found->begin >= found->end) {
    return;
  }
  Labelled value = *found;
  if (header.kinds.has(Kind::secret)) {
    add_secret(scan, header, value);
    return;
  }
  value.end -= scan.byte(value.end - 1) == ',' ? 1 : 0;
  if (!value.is_delimited) {
    // A sentence may go on after it, so only its capitalised words are taken.
    size_t last = key;
    while (scan[last + 1].end <= value.end && !scan[last + 1].is_taken &&
           (scan[last + 1].is(shape::capitalised | shape::upper | shape::camel | shape::caseless) ||
            scan[last + 1].on(list::particle)) &&
           scan.byte(scan[last + 1].end) != ':' &&
           (last == key || scan.gap(last + 1).size() == 1 || scan[last].size() == 1)) {
      ++last;
    }
    value.end = last > key ? scan[last].end : value.begin;
  }
  const Words words(scan.lexicon(), scan.slice(value.begin, value.end));
  const auto kind = kind_under(header, words);
  if (kind && (value.is_delimited || (kind == Kind::person_name && !words[0].on(list::stop)))) {
    scan.add(*kind, value.begin, value.end);
  }
}

// "my password is hunter2", "--token abc123"
void find_secret_in_sentence(Scan& scan, size_t key) {
  if (scan.phrase_ending_at(key, list::secret) == 0) {
    return;
  }
  const size_t first = key + (scan[key + 1].on(list::link) ? 2 : 1);
  const size_t after = scan[first - 1].end + (scan.byte(scan[first - 1].end) == ':' ? 1 : 0);
  if (scan[first].shape == 0 || scan[first].is_taken || scan.byte(after) != ' ' ||
      scan.gap(first).size() > 3) {
    return;
  }
  const auto quoted = quoted_at(scan, after + 1);
  const Labelled value = quoted.value_or(first_run(scan, after + 1));
  const Words words(scan.lexicon(), scan.slice(value.begin, value.end));
  const bool is_announced =
      first > key + 1 && words[0].size() >= 4 && (quoted || words[0].is(shape::number));
  const bool is_option =
      scan.gap(start_of_key(scan, key)).ends_with("--") && scan.gap(first) == " ";
  if (looks_like_password(words) || is_announced || is_option) {
    scan.add(Kind::secret, value.begin, value.end);
  }
}

} // namespace

void find_labelled_values(Scan& scan) {
  const bool has_signs = scan.may_have_mark(":=>");
  if (!has_signs && !scan.has_word_on(list::secret | list::phrase_end)) {
    return;
  }
  for (size_t key = 0; key + 1 < scan.size(); ++key) {
    const Word& word = scan[key];
    if (word.is_taken || scan[key + 1].is_taken || is_digit(scan.byte(word.begin))) {
      continue;
    }
    if (const auto sign = has_signs ? sign_after(scan, key) : std::nullopt) {
      find_value_of_key(scan, key, *sign);
    } else if (word.on(list::secret) || (word.on(list::phrase_end) && !word.on(list::stop))) {
      find_secret_in_sentence(scan, key);
    }
  }
}

} // namespace assay::detect
