#include "detect/scan.hpp"

#include "detect/numbers.hpp"

namespace assay::detect {
namespace {

// Windows share this many words, which is more than any span with its cue has.
constexpr size_t overlap = 64;

// Spares the commonest cells the cutting into words: short ones, times and UUIDs.
bool is_plainly_harmless(std::string_view text) {
  constexpr size_t shortest_span = 5;
  constexpr size_t uuid_size = 36;
  if (text.size() < shortest_span) {
    return true;
  }
  if (text.size() == uuid_size && text[8] == '-' && text[13] == '-' && text[18] == '-' &&
      text[23] == '-') {
    return std::ranges::all_of(text, [](char byte) { return is_hex_digit(byte) || byte == '-'; });
  }
  constexpr std::string_view moment = "9999-99-99 99:99:99.999999";
  if (text.size() < 10 || text.size() > moment.size() || text[4] != '-' || text[7] != '-') {
    return false;
  }
  return std::ranges::equal(text, moment.substr(0, text.size()), [](char byte, char wanted) {
    return (wanted == '9' ? is_digit(byte) : byte == wanted) || is_one_of(byte, "TZ");
  });
}

void run_finders(Scan& scan) {
  const auto run = [&](Kind kind, void (*find)(Scan&)) {
    if (scan.wants(kind)) {
      find(scan);
    }
  };
  run(Kind::secret, find_secrets);
  run(Kind::email, find_emails);
  if (scan.has_shape(shape::with_digits)) {
    run(Kind::ip, find_ips);
    run(Kind::birth_date, find_birth_dates);
    scan.note_long_numbers();
    if (!scan.long_numbers().empty()) {
      run(Kind::iban, find_ibans);
      run(Kind::card, find_cards);
      run(Kind::national_id, find_national_ids);
      run(Kind::phone, find_phones);
    }
    run(Kind::address, find_addresses);
  }
  find_labelled_values(scan);
  run(Kind::person_name, find_names);
}

} // namespace

Scan::Scan(const Lexicon& lexicon, std::string_view text, size_t from, Kinds wanted,
           Kinds lookalikes, std::vector<Span>& spans)
    : Words(lexicon, text, from), wanted_(wanted), spans_(spans) {
  // Only a code or a title is a lookalike. A note that was typed in its place is searched.
  const auto is_of_sentence = [](const Word& word) {
    return word.is(shape::lower) && (word.size() > 3 || word.on(list::stop | list::phone_cue));
  };
  if (lookalikes.bits != 0 &&
      std::ranges::count_if(words_, is_of_sentence) < (has_shape(shape::number) ? 1 : 2)) {
    wanted_.bits &= static_cast<uint16_t>(~lookalikes.bits);
  }
}

void Scan::add(Kind kind, size_t begin, size_t end) {
  if (!wants(kind) || begin >= end) {
    return;
  }
  spans_.push_back({kind, begin, end});
  auto word = std::ranges::upper_bound(words_, begin, {}, &Word::end);
  for (; word != words_.end() && word->begin < end; ++word) {
    word->is_taken = true;
  }
}

void Scan::note_long_numbers() {
  constexpr size_t fewest = 6;
  for (size_t first = 0; first < size(); ++first) {
    if (!can_start_number(*this, first)) {
      continue;
    }
    if (const auto date = end_of_date(*this, first);
        date && (!is_continued(*this, *date) || gap(*date + 1) == ":")) {
      first = *date;
      continue;
    }
    size_t count = words_[first].size();
    // An IBAN's second group may be all letters.
    for (size_t next = first + 1; count < fewest && gap(next).size() <= 3 && gap(next) != ":" &&
                                  (*this)[next].is(shape::with_digits | shape::upper);
         ++next) {
      count += words_[next].size();
    }
    if (count >= fewest) {
      long_numbers_.push_back(first);
    }
  }
}

std::vector<Span> scan_text(const Lexicon& lexicon, std::string_view text, Kinds wanted,
                            Kinds lookalikes) {
  std::vector<Span> spans;
  if (is_plainly_harmless(text)) {
    return spans;
  }
  for (size_t from = 0;;) {
    Scan scan(lexicon, text, from, wanted, lookalikes, spans);
    run_finders(scan);
    if (scan.size() < Words::window) {
      return spans;
    }
    from = scan[Words::window - overlap].end;
  }
}

} // namespace assay::detect
