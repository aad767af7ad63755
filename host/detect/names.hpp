#pragma once

#include "detect/words.hpp"

namespace assay::detect {

// How much a whole value looks like a person's name.
enum class NameLikeness : uint8_t {
  none,
  organisation,
  place,
  plain,   // a few ordinary words, as "Garden Chair" is
  unknown, // has a word that no list knows, as a rare name has
  word,    // one word that is a known name
  full,    // several words, which hold a known name and nothing that speaks against it
};

NameLikeness likeness_to_name(const Words& words);

} // namespace assay::detect
