#include "baseline/ed25519.hpp"

#include "base/error.hpp"
#include "base/sha256.hpp"
#include "base/text.hpp"
#include "os/file.hpp"
#include "os/system.hpp"

#include <openssl/evp.h>
#include <openssl/pem.h>

#include <array>

namespace assay::baseline {
namespace {

constexpr size_t largest_key_file = 65536;

using Key = std::unique_ptr<EVP_PKEY, void (*)(EVP_PKEY*)>;
using Context = std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)>;
using Signature = std::array<unsigned char, 64>;

// Without it OpenSSL would ask the terminal, and hang a CI job.
int give_passphrase(char* buffer, int size, int, void*) {
  const auto passphrase = os::environment("ASSAY_KEY_PASSPHRASE");
  return passphrase ? static_cast<int>(passphrase->copy(buffer, size)) : -1;
}

Key read_key(const std::string& path, decltype(PEM_read_bio_PUBKEY)* read) {
  const Sha256 starts_openssl_our_way;
  const std::string text = os::read_small_file(path, largest_key_file);
  const std::unique_ptr<BIO, void (*)(BIO*)> stream(
      BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free_all);
  Key key(read(stream.get(), nullptr, give_passphrase, nullptr), EVP_PKEY_free);
  if (key && EVP_PKEY_is_a(key.get(), "ED25519") != 1) {
    key.reset();
  }
  return key;
}

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

} // namespace

std::string sign(std::string_view message, const std::string& private_key_path) {
  const Key key = read_key(private_key_path, PEM_read_bio_PrivateKey);
  if (!key) {
    fail("{}: no Ed25519 private key in PEM form; make one with `openssl genpkey -algorithm "
         "ed25519`, or, if it is encrypted, put its passphrase in ASSAY_KEY_PASSPHRASE",
         private_key_path);
  }
  const Context context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  Signature signature{};
  size_t size = signature.size();
  if (!context || EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, key.get()) != 1 ||
      EVP_DigestSign(context.get(), signature.data(), &size, bytes_of(message), message.size()) !=
          1) {
    fail("OpenSSL could not sign with Ed25519");
  }
  return to_hex({reinterpret_cast<const char*>(signature.data()), size});
}

bool is_signed_by(std::string_view message, const std::string& signature,
                  const std::string& public_key_path) {
  const Key key = read_key(public_key_path, PEM_read_bio_PUBKEY);
  if (!key) {
    fail("{}: no Ed25519 public key in PEM form; make it from the private key with `openssl pkey "
         "-pubout`",
         public_key_path);
  }
  const Context context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  if (!context || EVP_DigestVerifyInit(context.get(), nullptr, nullptr, nullptr, key.get()) != 1) {
    fail("OpenSSL could not check an Ed25519 signature");
  }
  Signature bytes{};
  size_t size = 0;
  return signature.size() == 2 * bytes.size() &&
         OPENSSL_hexstr2buf_ex(bytes.data(), bytes.size(), &size, signature.c_str(), '\0') == 1 &&
         EVP_DigestVerify(context.get(), bytes.data(), size, bytes_of(message), message.size()) ==
             1;
}

} // namespace assay::baseline
