#pragma once

#include "host/helpers.hpp"

#include <openssl/pem.h>
#include <sqlite3.h>

namespace assay::test {

inline void run_sql(const std::string& path, const std::string& sql) {
  sqlite3* database = nullptr;
  BOOST_TEST_REQUIRE(sqlite3_open(path.c_str(), &database) == SQLITE_OK);
  BOOST_TEST(sqlite3_exec(database, sql.c_str(), nullptr, nullptr, nullptr) == SQLITE_OK);
  sqlite3_close(database);
}

// Writes `stem`.pem and `stem`.pub.
inline void make_keys(const std::string& stem, const char* kind = "ED25519",
                      const char* passphrase = nullptr) {
  EVP_PKEY* key = EVP_PKEY_Q_keygen(nullptr, nullptr, kind);
  BIO* secret = BIO_new_file((stem + ".pem").c_str(), "w");
  BIO* open = BIO_new_file((stem + ".pub").c_str(), "w");
  BOOST_TEST(PEM_write_bio_PrivateKey(secret, key,
                                      passphrase != nullptr ? EVP_aes_256_cbc() : nullptr, nullptr,
                                      0, nullptr, const_cast<char*>(passphrase)) == 1);
  BOOST_TEST(PEM_write_bio_PUBKEY(open, key) == 1);
  BIO_free(secret);
  BIO_free(open);
  EVP_PKEY_free(key);
}

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

// The folder `drop`, and its baseline `base.json` beside it.
struct Drop : Folder {
  std::string put(const std::string& name, std::string_view bytes) const {
    return write("drop/" + name, bytes);
  }
  Outcome baseline(const char* verb, Arguments flags = {}, const char* file = "base.json") const {
    flags.insert(flags.begin(), {"baseline", verb, "drop", "--file", file});
    return assay_in(*this, std::move(flags));
  }
  std::string save(Arguments flags = {}) const {
    const Outcome saved = baseline("save", std::move(flags));
    BOOST_TEST_REQUIRE(saved.status == 0, saved.err);
    return read_file(path("base.json"));
  }
  Outcome verify(Arguments flags = {}) const { return baseline("verify", std::move(flags)); }
};

} // namespace assay::test
