// What a key or a value looks like: the evidence for masked names that are data, not keys.
#pragma once

#include "policy/mask.hpp"

namespace assay {

// A `contact` is an address with an @, or a number written as for dialling. `digits` are seven or
// more with no marks, which could be that or an amount.
enum class Look : uint8_t { empty, figure, digits, word, contact };

Look look_of(std::string_view value);

// A column's name may be one.
inline bool is_year(std::string_view text) {
  return text.size() == 4 && (text.starts_with("19") || text.starts_with("20"));
}

// Whether a value is a masked name and little more. "Work phone:" and "email_2" are labels, and
// "Phone case" is none.
bool is_label(const Mask& mask, std::string_view value);

// What a label stands for. Of any but an address or a number to dial, the form is not known.
enum class Topic : uint8_t { address, number, other };

Topic topic_of(std::string_view label);

// Whether a value has what the topic calls for: an @, or enough figures to dial.
bool fits(Topic topic, std::string_view value);

// Bare figures that start with 0, or are more than most amounts have.
bool is_unlike_amount(std::string_view digits);

// As `fax` and `Mobile`: what stands beside it may be a number to dial.
bool names_a_line(std::string_view text);

// The size of the "Email: " in a text such as "Email: x", or 0 if it has no label and value.
size_t label_size(const Mask& mask, std::string_view text);

// What a key or column is in a pair such as {"name": "email", "value": ...}. The loose ones, such
// as `type` and `order_value`, are as usual in other data. So are `address` and `number`, which may
// hold a `contact`.
enum class Role : uint8_t { none, name, loose_name, value, loose_value, contact };

Role role_of(std::string_view key);

constexpr bool gives_name(Role role) { return role == Role::name || role == Role::loose_name; }
constexpr bool gives_value(Role role) { return role >= Role::value; }

// Whether a value is hidden by a label beside it. Loose keys leave amounts alone.
bool pair_hides(Role name, std::string_view label, Role value, Look look, std::string_view text);

} // namespace assay
