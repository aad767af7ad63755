#include "tables/tokens.hpp"

#include "base/text.hpp"
#include "masks/embedded_json.hpp"
#include "workers/documents.hpp"

#include <fmt/core.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>

#include <array>

namespace assay::tables {
namespace {

constexpr size_t token_bytes = 16;

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

void require(bool done) {
  if (!done) {
    fail("OpenSSL could not make a token with HMAC-SHA-256");
  }
}

// So that a number in a document has the token of the same number in a column.
Value value_of(const Json& json, std::string& spelling) {
  if (json.is_integer()) {
    return Value::of(json.integer());
  }
  if (json.is_number() && json.text().find_first_of(".eE") != std::string::npos) {
    return Value::of(json.real());
  }
  spelling = json.is_string() ? json.text() : json.dump_bytes();
  return Value::of(spelling);
}

} // namespace

struct ValueMasker::State {
  explicit State(const JobContext& context) : keys(context.mask()) {
    if (!context.mask().makes_tokens() || context.mask().empty()) {
      return;
    }
    const std::string& key = context.token_key();
    const std::unique_ptr<EVP_MAC, void (*)(EVP_MAC*)> kind(EVP_MAC_fetch(nullptr, "HMAC", nullptr),
                                                            EVP_MAC_free);
    require(kind != nullptr && !key.empty());
    hmac.reset(EVP_MAC_CTX_new(kind.get()));
    std::string digest = "SHA256";
    const std::array settings{
        OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, digest.data(), 0),
        OSSL_PARAM_construct_end()};
    require(hmac && EVP_MAC_init(hmac.get(), bytes_of(key), key.size(), settings.data()) == 1);
  }

  MaskedKeys keys;
  std::unique_ptr<EVP_MAC_CTX, void (*)(EVP_MAC_CTX*)> hmac{nullptr, EVP_MAC_CTX_free};
};

ValueMasker::ValueMasker(const JobContext& context) : state_(std::make_unique<State>(context)) {}
ValueMasker::~ValueMasker() = default;

std::string ValueMasker::hide(const Value& value) {
  EVP_MAC_CTX* hmac = state_->hmac.get();
  if (hmac == nullptr) {
    return std::string(Mask::placeholder);
  }
  const std::string text = canonical_text(value);
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  size_t size = 0;
  // With no key given, OpenSSL starts again with the last one.
  require(EVP_MAC_init(hmac, nullptr, 0, nullptr) == 1 &&
          EVP_MAC_update(hmac, bytes_of(text), text.size()) == 1 &&
          EVP_MAC_final(hmac, digest.data(), &size, digest.size()) == 1);
  return "tok_" + to_hex({reinterpret_cast<const char*>(digest.data()), token_bytes});
}

bool ValueMasker::hide_within(Json& json) {
  if (json.is_string() && has_masked_key(json.text())) {
    json = hide_keys(json.text());
    return true;
  }
  bool has_masked = false;
  for (Json& item : json.items()) {
    has_masked = hide_within(item) || has_masked;
  }
  for (auto& [key, value] : json.members()) {
    if (!state_->keys.hides(key)) {
      has_masked = hide_within(value) || has_masked;
      continue;
    }
    has_masked = true;
    if (std::string spelling; !value.is_null() || !state_->hmac) {
      value = hide(value_of(value, spelling));
    }
  }
  return has_masked;
}

bool ValueMasker::has_masked_key(std::string_view text) {
  return starts_as_json(text) && !key_within(text, [this](std::string_view key) {
                                    return state_->keys.hides(key);
                                  }).empty();
}

std::string ValueMasker::hide_keys(std::string_view json) {
  if (json.find('{') == std::string_view::npos) {
    return std::string(json);
  }
  Json document;
  try {
    document = Json::parse_bytes(json);
  } catch (const Error&) {
    return hide(Value::of(json));
  }
  return hide_within(document) ? document.dump_bytes() : std::string(json);
}

} // namespace assay::tables
