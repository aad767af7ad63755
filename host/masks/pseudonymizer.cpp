#include "masks/pseudonymizer.hpp"

// OpenSSL's newer calls allocate for each value, which takes longer than hashing it.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#include <array>

namespace assay {

// RFC 2104, with both padded keys hashed once.
class Pseudonymizer::Hmac {
public:
  using Digest = std::array<unsigned char, SHA256_DIGEST_LENGTH>;

  explicit Hmac(std::string key) {
    if (key.size() > SHA256_CBLOCK) {
      SHA256_CTX fresh;
      SHA256_Init(&fresh);
      const Digest digest = finish(fresh, key.data(), key.size());
      key.assign(digest.begin(), digest.end());
    }
    key.resize(SHA256_CBLOCK);
    inner_ = started(key, '\x36');
    outer_ = started(key, '\x5C');
  }

  Digest of(std::string_view text) const {
    const Digest digest = finish(inner_, text.data(), text.size());
    return finish(outer_, digest.data(), digest.size());
  }

private:
  static SHA256_CTX started(std::string key, char pad) {
    for (char& byte : key) {
      byte = static_cast<char>(byte ^ pad);
    }
    SHA256_CTX state;
    SHA256_Init(&state);
    SHA256_Update(&state, key.data(), key.size());
    return state;
  }

  static Digest finish(SHA256_CTX state, const void* bytes, size_t size) {
    Digest digest;
    SHA256_Update(&state, bytes, size);
    SHA256_Final(digest.data(), &state);
    return digest;
  }

  SHA256_CTX inner_{};
  SHA256_CTX outer_{};
};

Pseudonymizer::Pseudonymizer(const Mask& mask) {
  if (mask.makes_tokens() && !mask.token_key().empty()) {
    hmac_ = std::make_unique<Hmac>(mask.token_key());
  }
}

Pseudonymizer::~Pseudonymizer() = default;

void Pseudonymizer::append(std::optional<detect::Kind> kind, std::string_view value,
                           std::string& text) const {
  if (!hmac_ || kind == detect::Kind::secret) {
    text += Mask::placeholder;
    return;
  }
  // Of a value with no kind, as of a name, only case and spaces are known not to count.
  const Hmac::Digest digest =
      hmac_->of(detect::normalised(kind.value_or(detect::Kind::person_name), value));
  constexpr std::string_view hex = "0123456789abcdef";
  std::array<char, 32> digits{};
  for (size_t index = 0; index < digits.size() / 2; ++index) {
    digits[index * 2] = hex[digest[index] >> 4U];
    digits[index * 2 + 1] = hex[digest[index] & 15U];
  }
  text.append(token_prefix).append(digits.data(), digits.size());
}

std::string Pseudonymizer::of(std::optional<detect::Kind> kind, std::string_view value) const {
  std::string text;
  append(kind, value, text);
  return text;
}

std::string_view without_trailing_zeros(std::string_view number) {
  if (number.find('.') == std::string_view::npos ||
      number.find_first_of("eE") != std::string_view::npos) {
    return number;
  }
  const size_t last = number.find_last_not_of('0');
  return number.substr(0, number[last] == '.' ? last : last + 1);
}

std::string without_spans(const Mask& mask, std::string_view text) {
  std::string shown;
  size_t done = 0;
  if (const detect::Detector* detector = mask.detector()) {
    for (const detect::Span& span : detector->find_spans(text)) {
      shown.append(text.substr(done, span.begin - done)).append(Mask::placeholder);
      done = span.end;
    }
  }
  return shown.append(text.substr(done));
}

} // namespace assay
