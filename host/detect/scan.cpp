#include "detect/scan.hpp"

namespace assay::detect {
namespace {

// Windows share this many words, which is more than any span with its cue has.
constexpr size_t overlap = 64;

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
    run(Kind::iban, find_ibans);
    run(Kind::card, find_cards);
    run(Kind::national_id, find_national_ids);
    run(Kind::birth_date, find_birth_dates);
    run(Kind::phone, find_phones);
    run(Kind::address, find_addresses);
  }
  find_labelled_values(scan);
  run(Kind::person_name, find_names);
}

} // namespace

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

std::vector<Span> scan_text(const Lexicon& lexicon, std::string_view text, Kinds wanted) {
  std::vector<Span> spans;
  for (size_t from = 0;;) {
    Scan scan(lexicon, text, from, wanted, spans);
    run_finders(scan);
    if (scan.size() < Words::window) {
      return spans;
    }
    from = scan[Words::window - overlap].end;
  }
}

} // namespace assay::detect
