#include "workers/codec.hpp"

#include "base/error.hpp"

namespace assay {

void Encoder::put(const std::string& text) {
  put(uint64_t{text.size()});
  message_.bytes += text;
}

void Encoder::put(const Json& value) { put(value.dump_bytes()); }

void Encoder::put(const os::Descriptor& file) {
  put(static_cast<bool>(file));
  if (file) {
    message_.files.push_back(file.duplicate());
  }
}

void Encoder::put(const SharedDescriptor& file) {
  const os::Descriptor none;
  put(file ? *file : none);
}

void Decoder::take(bool& truth) {
  const auto byte = next<uint8_t>();
  require(byte <= 1);
  truth = byte == 1;
}

void Decoder::take(std::string& text) { text = bytes(next<uint64_t>()); }

void Decoder::take(Json& value) { value = Json::parse_bytes(bytes(next<uint64_t>())); }

void Decoder::take(os::Descriptor& file) {
  const bool is_open = next<bool>();
  require(!is_open || files_taken_ < files_.size());
  file = is_open ? std::move(files_[files_taken_++]) : os::Descriptor();
}

void Decoder::take(SharedDescriptor& file) {
  auto taken = next<os::Descriptor>();
  file = taken ? std::make_shared<os::Descriptor>(std::move(taken)) : nullptr;
}

void Decoder::require(bool is_sound) {
  if (!is_sound) {
    fail("a worker sent a damaged message; report this file to the author of its format's plugin");
  }
}

std::string_view Decoder::bytes(uint64_t size) {
  require(size <= rest_.size());
  const std::string_view taken = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return taken;
}

} // namespace assay
