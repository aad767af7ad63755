#pragma once

#include "detect/header.hpp"
#include "detect/rules.hpp"

#include <unordered_set>

namespace assay::detect {

// What a column's header and values show, before the table's other columns are heard.
// Each figure is a share of the different values, from 0 to 1.
struct Evidence {
  using ByKind = std::array<double, kind_names.size()>;

  Header header;
  size_t values = 0;           // different ones
  bool repeats = false;        // its values come twice or more, on average
  bool is_categorical = false; // a few words, each of them often

  ByKind found{};   // is all, or nearly all, a span of the kind
  ByKind fitting{}; // could be of a kind that the header names

  double full_names = 0;
  double listed_names = 0; // of those
  double name_words = 0;
  double unknown_words = 0;
  double places = 0;
  double named_places = 0; // of those, the ones that are names too: Jackson, Florence
  double organisations = 0;
  double labels = 0; // a few words, all capitalised
  double several_words = 0;

  double address_shapes = 0;
  double rare_streets = 0; // have that shape, and a word that is not ordinary and that no other has
  double checked_ids = 0;  // pass the check of one country's ids
  double checked_cards = 0; // however they are written
  double long_numbers = 0;  // of a card's length
  double bare_phones = 0;   // digits alone, which start as phone numbers do
  double phone_shapes = 0;  // have only the digits and marks that a phone number has
  double thousands = 0;     // have their digits in threes
  double with_plus = 0;
  double dotted_quads = 0;
  double small_quads = 0; // of those, with parts as small as a version's
  double dates = 0;
  std::vector<unsigned> years; // of the dates, in order

  // The words before the @ of its email addresses, and the words of each value that may be a name.
  std::unordered_set<uint64_t> mailbox_words;
  std::vector<std::vector<uint64_t>> name_candidates;

  double known_names() const { return full_names + name_words; }
  double possible_names() const { return known_names() + unknown_words; }
  double found_as(Kind kind) const { return found.at(static_cast<size_t>(kind)); }
};

Evidence gather_evidence(const Rules& rules, const ColumnSample& column, std::string_view table);

} // namespace assay::detect
