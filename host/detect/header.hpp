#pragma once

#include "detect/lexicon.hpp"

namespace assay::detect {

// What the words of a header, a key or a label say.
struct Header {
  // Of the header itself, or of a path's last key.
  Lists own = 0;
  // Of the key before that, or else of the table's name.
  Lists outer = 0;
  // The kinds that it names, of which the values must still be. They may come from the outer key:
  // `phone.home`.
  Kinds kinds;
  // Whether it names the kind and nothing else, as `Work email` does and `Emails Sent` does not.
  bool is_plain = false;
  // Whether it also has no word that is unknown, as `Email gateway` has.
  bool is_exact = false;
  // Whether it only asks for a name, as `Full name` and `Last` do and `Account name` does not.
  bool is_bare_name = false;
  // Whether it names the kind in the plural, as a count would: `Tokens`.
  bool is_plural = false;
  // Whether it has no word that means anything: `column_3`, `UDF07`.
  bool is_opaque = true;
  // Whether no list has any of its longer words, as in a language that is not covered.
  bool is_unknown = true;

  bool has(Lists lists) const { return (own & lists) != 0; }
  // Whether `kind_under` can give a kind for any value.
  bool may_be_personal() const {
    return kinds.bits != 0 || has(list::person | list::name | list::name_part);
  }
  // Whether it is for the names of people: `Assignee`, `customer.name`.
  bool is_for_people() const;
  // Whether it is for the names of things and places: `Brand`, `product.name`.
  bool is_for_things() const;
  // What its values may look like, and are not.
  Kinds lookalikes() const;
};

Header read_header(const Lexicon& lexicon, std::string_view name, std::string_view table = {});

} // namespace assay::detect
