#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace assay::detect {

// The kinds of personal data and secrets that can be found.
enum class Kind : uint8_t {
  email,
  phone,
  card,
  iban,
  national_id,
  ip,
  person_name,
  address,
  birth_date,
  secret,
};
constexpr Kind last_of(Kind) { return Kind::secret; }

// A set of kinds.
struct Kinds {
  uint16_t bits = 0;

  constexpr bool has(Kind kind) const { return (bits >> static_cast<unsigned>(kind) & 1U) != 0; }
  constexpr void add(Kind kind) { bits |= 1U << static_cast<unsigned>(kind); }
  bool operator==(const Kinds&) const = default;
};

// As policies and reports spell them, in the order of `Kind`.
constexpr std::array<std::string_view, 10> kind_names{
    "email", "phone",       "card",    "iban",       "national_id",
    "ip",    "person_name", "address", "birth_date", "secret"};

constexpr std::string_view name_of(Kind kind) { return kind_names.at(static_cast<size_t>(kind)); }
std::optional<Kind> kind_named(std::string_view name);

// What a token is made from, so that two spellings of one value get one token. Case and runs of
// spaces never count; nor do the marks within a phone, card, IBAN or national id.
std::string normalised(Kind kind, std::string_view value);

} // namespace assay::detect
