#pragma once

#include <iconv.h>

#include <string>
#include <string_view>

namespace assay::xml {

// Turns a document into UTF-8, from the encoding that the reference found it to have.
class Converter {
public:
  Converter(const std::string& encoding, std::string_view bytes);
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;
  ~Converter();

  // Appends the next characters that fit in `size` bytes, and says whether there were any.
  bool append(std::string& out, size_t size);
  // All that is left, up to the first bytes that do not decode.
  std::string rest();
  // How many of the document's bytes have been converted.
  size_t position() const { return position_; }

private:
  iconv_t state_;
  std::string_view bytes_;
  size_t position_ = 0;
};

} // namespace assay::xml
