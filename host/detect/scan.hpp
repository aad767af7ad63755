// The search of one text, and the finders that take part in it.
#pragma once

#include "detect/detector.hpp"
#include "detect/words.hpp"

namespace assay::detect {

// A window of a text's words, with the spans found so far.
class Scan : public Words {
public:
  Scan(const Lexicon& lexicon, std::string_view text, size_t from, Kinds wanted, Kinds lookalikes,
       std::vector<Span>& spans);

  bool wants(Kind kind) const { return wanted_.has(kind); }
  // Adds these bytes, if the kind is wanted. Later finders leave their words alone.
  void add(Kind kind, size_t begin, size_t end);
  void add_words(Kind kind, size_t first, size_t last) {
    add(kind, words_[first].begin, words_[last].end);
  }

  // The words at which a number of six digits or more starts, which is no date or time.
  const auto& long_numbers() const { return long_numbers_; }
  void note_long_numbers();

private:
  boost::container::small_vector<size_t, 8> long_numbers_;
  Kinds wanted_;
  std::vector<Span>& spans_;
};

// All spans of the wanted kinds, in no order. They may overlap.
std::vector<Span> scan_text(const Lexicon& lexicon, std::string_view text, Kinds wanted,
                            Kinds lookalikes);

// In the order in which they run: the surer the shape, the sooner.
void find_secrets(Scan& scan);
void find_emails(Scan& scan);
void find_ips(Scan& scan);
void find_birth_dates(Scan& scan);
void find_ibans(Scan& scan);
void find_cards(Scan& scan);
void find_national_ids(Scan& scan);

void find_phones(Scan& scan);
void find_addresses(Scan& scan);
void find_labelled_values(Scan& scan);
void find_names(Scan& scan);

} // namespace assay::detect
