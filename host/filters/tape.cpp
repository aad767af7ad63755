// An event is a byte of kind and flags, the sizes of its key and text, and then those two.
#include "filters/tape.hpp"

#include <cstring>

namespace assay::filters {
namespace {

constexpr size_t batch_size = size_t{64} << 10U;
// The lowest flag, which marks a copy, is not sent.
constexpr unsigned kind_bits = 4;
// A size that one byte cannot hold is this byte and eight more.
constexpr uint8_t long_size = 255;
constexpr size_t longest_head = 1 + 2 * (1 + sizeof(uint64_t));

char* put_size(char* out, uint64_t size) {
  *out++ = static_cast<char>(size < long_size ? size : long_size);
  if (size < long_size) {
    return out;
  }
  std::memcpy(out, &size, sizeof size);
  return out + sizeof size;
}

uint64_t take_size(const char*& in) {
  uint64_t size = static_cast<uint8_t>(*in++);
  if (size == long_size) {
    std::memcpy(&size, in, sizeof size);
    in += sizeof size;
  }
  return size;
}

} // namespace

void TapeWriter::add(uint32_t kind, uint32_t flags, std::string_view key, std::string_view text) {
  const size_t room = longest_head + key.size() + text.size();
  if (size_ + room > batch_.bytes.size()) {
    send(MessageKind::part);
    batch_.bytes.resize(std::max(batch_size, room));
  }
  char* out = batch_.bytes.data() + size_;
  *out++ = static_cast<char>(kind | flags >> 1U << kind_bits);
  out = put_size(put_size(out, key.size()), text.size());
  out += key.copy(out, key.size());
  out += text.copy(out, text.size());
  size_ = out - batch_.bytes.data();
}

void TapeWriter::finish() { send(MessageKind::done); }

void TapeWriter::send(MessageKind kind) {
  batch_.bytes.resize(std::exchange(size_, 0));
  if (!send_message(channel_, kind, batch_)) {
    throw TapeAbandoned();
  }
}

bool TapeReader::receive() {
  if (has_ended_) {
    return false;
  }
  do {
    context_.progress();
  } while (!channel_.wait(20));
  auto received = receive_message(channel_);
  if (!received) {
    fail("the file's reader stopped before its end");
  }
  has_ended_ = received->first == MessageKind::done;
  batch_ = std::move(received->second.bytes);
  unread_ = batch_;
  return true;
}

std::span<const assay_event> TapeReader::next() {
  while (unread_.empty()) {
    if (!receive()) {
      return {};
    }
  }
  const char* in = unread_.begin();
  size_t count = 0;
  for (; count < events_.size() && in < unread_.end(); ++count) {
    assay_event& event = events_[count];
    const auto head = static_cast<uint8_t>(*in++);
    event.kind = head & ((1U << kind_bits) - 1);
    event.flags = head >> kind_bits << 1U;
    event.key.size = take_size(in);
    event.text.size = take_size(in);
    event.key.data = in;
    event.text.data = in + event.key.size;
    in += event.key.size + event.text.size;
  }
  unread_ = {in, unread_.end()};
  return {events_.data(), count};
}

} // namespace assay::filters
