// What the finders of numbers share: where a number that is written in groups starts and ends.
#pragma once

#include "detect/words.hpp"

namespace assay::detect {

// Whether this word goes on from the one before it, as in `INV-1042`, `3.14` and `12:30`.
bool is_continuation_of_code(const Words& words, size_t index);
// Whether a longer code or number goes on after this word.
bool is_continued(const Words& words, size_t index);
// Whether a number in groups may start at this word: it is free, and in the middle of nothing.
bool can_start_number(const Words& words, size_t index);

// The last word of the date that starts at this word, such as `31.12.1980` or `May 3rd, 1980`.
std::optional<size_t> end_of_date(const Words& words, size_t first);

// Whether a value could be a phone number, given a header or label that says so.
bool could_be_phone(std::string_view value);
// Whether it is an IPv4 or IPv6 address, of any range.
bool is_ip_address(std::string_view value);

// The schemes of national ids in which this value is valid, one bit for each. Most have only a
// check digit, which one number in ten passes: it takes a column of them to tell.
uint32_t national_id_schemes(std::string_view value);
// Whether a value could be the number of an id, given a header or label that says so.
bool could_be_national_id(std::string_view value);

} // namespace assay::detect
