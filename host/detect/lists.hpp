// The word lists. Their words are in policies/words/, and a policy can add more.
#pragma once

#include "detect/kind.hpp"

namespace assay::detect {

// A set of lists.
using Lists = uint64_t;

namespace list {
enum : Lists {
  // Words that name a kind in a header, key or label, in the order of `Kind`.
  email = 1ULL << 0,
  phone = 1ULL << 1,
  card = 1ULL << 2,
  iban = 1ULL << 3,
  national_id = 1ULL << 4,
  ip = 1ULL << 5,
  person_name = 1ULL << 6,
  address = 1ULL << 7,
  birth_date = 1ULL << 8,
  secret = 1ULL << 9,

  // Other words of headers.
  name = 1ULL << 10,        // of a person or of a thing
  name_part = 1ULL << 11,   // "first", which alone may stand for "first name"
  person = 1ULL << 12,      // roles: "customer"
  thing = 1ULL << 13,       // what else has a name: "product"
  place_field = 1ULL << 14, // wider than a street: "city"
  code = 1ULL << 15,        // what else has a long number: "invoice"
  identifier = 1ULL << 16,  // "id"
  version = 1ULL << 17,     // what else has numbers with dots
  about = 1ULL << 18,       // makes a header tell about a kind: "sent" in "Emails Sent"
  free_text = 1ULL << 19,   // "notes"

  // Words of running text.
  first_name = 1ULL << 20,
  last_name = 1ULL << 21,
  surname_ending = 1ULL << 22,
  title = 1ULL << 23,        // "Mrs"
  introduction = 1ULL << 24, // a name follows: "signed by"
  name_cue = 1ULL << 25,     // a name may follow: "thanks"
  particle = 1ULL << 26,     // "van"
  company = 1ULL << 27,      // makes a name an organisation's: "Ltd"
  place = 1ULL << 28,        // cities, regions and countries
  place_prefix = 1ULL << 29, // makes a name a place's: "San"
  street_before = 1ULL << 30,
  street_after = 1ULL << 31,
  street_ending = 1ULL << 32,
  landscape = 1ULL << 33, // is in the names of streets and of much else: "Ridge"
  post_box = 1ULL << 34,
  dwelling = 1ULL << 35, // "Apt"
  address_cue = 1ULL << 36,
  phone_cue = 1ULL << 37,
  month = 1ULL << 38,
  link = 1ULL << 39,     // between a label and its value: "is"
  stop = 1ULL << 40,     // never a name
  ordinary = 1ULL << 41, // in the dictionary in lower case
  proper = 1ULL << 42,   // in the dictionary with a capital
  file_ending = 1ULL << 43,

  doubtful = 1ULL << 44,      // names a kind only if the values agree: "cell"
  qualifier = 1ULL << 45,     // leaves a header's meaning as it is: "work"
  noun_capitals = 1ULL << 46, // tells that a text is in a language whose nouns all have capitals
  phone_extension = 1ULL << 47,
  key = 1ULL << 48,        // alone, it may head ids or secrets
  phrase_end = 1ULL << 49, // the last word of some phrase; not for policies to add to
};

constexpr Lists any_kind = (1ULL << kind_names.size()) - 1;
constexpr Lists header_words = (free_text << 1) - 1;
constexpr Lists any_name = first_name | last_name;

constexpr Lists of(Kind kind) { return 1ULL << static_cast<unsigned>(kind); }
} // namespace list

} // namespace assay::detect
