#pragma once

#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace assay {

class Sha256 {
public:
  Sha256();
  void add(std::string_view bytes);
  // 64 lower-case hex digits. Ends the hash.
  std::string hex();

private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

std::string sha256_hex(std::string_view bytes);

} // namespace assay
