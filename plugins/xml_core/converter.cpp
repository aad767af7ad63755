#include "xml_core/converter.hpp"

#include <cstdint>

namespace assay::xml {

Converter::Converter(const std::string& encoding, std::string_view bytes)
    : state_(iconv_open("UTF-8", encoding.c_str())), bytes_(bytes) {
  if (reinterpret_cast<intptr_t>(state_) == -1) {
    state_ = nullptr;
  }
}

Converter::~Converter() {
  if (state_ != nullptr) {
    iconv_close(state_);
  }
}

bool Converter::append(std::string& out, size_t size) {
  // iconv decodes all that it is given before it sees that the room is used up.
  constexpr size_t most_per_byte = 4;
  const size_t before = out.size();
  out.resize(before + size);
  char* target = out.data() + before;
  size_t room = size;
  for (size_t taken = 1; state_ != nullptr && room > 0 && taken > 0; position_ += taken) {
    const std::string_view piece = bytes_.substr(position_, (room + 2) * most_per_byte);
    char* next = const_cast<char*>(piece.data());
    size_t left = piece.size();
    iconv(state_, &next, &left, &target, &room);
    taken = piece.size() - left;
  }
  out.resize(out.size() - room);
  return room < size;
}

std::string Converter::rest() {
  constexpr size_t step = size_t{1} << 16U;
  std::string text;
  while (append(text, step)) {
  }
  return text;
}

} // namespace assay::xml
