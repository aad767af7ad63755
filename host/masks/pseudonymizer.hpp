// What takes the place of a masked value.
#pragma once

#include "policy/mask.hpp"

namespace assay {

class Pseudonymizer {
public:
  static constexpr std::string_view token_prefix = "tok_";

  explicit Pseudonymizer(const Mask& mask);
  ~Pseudonymizer();

  // Appends "tok_" and 32 hex digits of the keyed HMAC-SHA-256 of the normalised value, so that
  // equal values match across files and formats. For a secret, or with no tokens, appends `***`.
  void append(std::optional<detect::Kind> kind, std::string_view value, std::string& text) const;
  std::string of(std::optional<detect::Kind> kind, std::string_view value) const;

private:
  class Hmac;
  std::unique_ptr<const Hmac> hmac_;
};

// Whether values of this kind become tokens.
inline bool has_tokens(const Mask& mask, std::optional<detect::Kind> kind) {
  return mask.makes_tokens() && kind != detect::Kind::secret;
}

// A number in JSON's syntax without the zeros that end its fraction, so that 42.0 gets 42's token.
std::string_view without_trailing_zeros(std::string_view number);

// For messages, names and paths: the text with `***` for each span.
std::string without_spans(const Mask& mask, std::string_view text);

} // namespace assay
