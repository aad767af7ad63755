#include "tables/tokens.hpp"

#include "base/text.hpp"
#include "masks/embedded_json.hpp"
#include "workers/job.hpp"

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
  explicit State(const JobContext& context) : json(context.mask()) {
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

  EmbeddedJson json;
  std::vector<std::pair<std::string_view, bool>> parts; // a stack of the masked values in hand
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

bool ValueMasker::has_masked_key(std::string_view text) {
  return starts_as_json(text) && state_->json.masked_field(text) != nullptr;
}

std::string ValueMasker::hide_keys(std::string_view json) {
  std::string hidden;
  return hide_keys(json, hidden) ? hidden : std::string(json);
}

bool ValueMasker::hide_keys(std::string_view json, std::string& hidden) {
  if (!has_masked_key(json)) {
    return false;
  }
  if (!state_->json.is_sound()) {
    hidden = hide(Value::of(json));
    return true;
  }
  // A string within may need the finder again.
  const size_t first = state_->parts.size();
  state_->json.for_each_masked([&](std::string_view part, bool holds_json) {
    state_->parts.emplace_back(part, holds_json);
  });
  hidden.clear();
  const char* done = json.begin();
  for (size_t index = first; index < state_->parts.size(); ++index) {
    const auto [part, holds_json] = state_->parts[index];
    hidden.append(done, part.begin());
    hidden += holds_json || state_->hmac ? stand_in(part, holds_json) : R"("***")";
    done = part.end();
  }
  hidden.append(done, json.end());
  state_->parts.resize(first);
  return true;
}

std::string ValueMasker::stand_in(std::string_view part, bool holds_json) {
  Json value = part;
  try {
    value = Json::parse_bytes(part);
  } catch (const Error&) {
    holds_json = false;
  }
  std::string spelling;
  return (value.is_null()
              ? value
              : Json(holds_json ? hide_keys(value.text()) : hide(value_of(value, spelling))))
      .dump_bytes();
}

} // namespace assay::tables
