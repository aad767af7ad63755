#include "workers/message.hpp"

#include "base/error.hpp"

namespace assay {
namespace {

struct Header {
  MessageKind kind;
  uint64_t body_size;
  uint64_t bytes_size;
};

} // namespace

bool send_message(const os::Channel& channel, MessageKind kind, const Message& message) {
  const std::string body = message.body.dump_bytes();
  const Header header{kind, body.size(), message.bytes.size()};
  return channel.send(std::string(reinterpret_cast<const char*>(&header), sizeof header) + body,
                      message.files) &&
         channel.send(message.bytes);
}

std::optional<std::pair<MessageKind, Message>> receive_message(const os::Channel& channel,
                                                               uint64_t max_part_size) {
  Header header{};
  Message message;
  if (!channel.receive(reinterpret_cast<char*>(&header), sizeof header, message.files) ||
      header.kind > MessageKind::failure || header.body_size > max_part_size ||
      header.bytes_size > max_part_size) {
    return std::nullopt;
  }
  std::string body(header.body_size, '\0');
  message.bytes.resize(header.bytes_size);
  if (!channel.receive(body.data(), body.size(), message.files) ||
      !channel.receive(message.bytes.data(), message.bytes.size(), message.files)) {
    return std::nullopt;
  }
  try {
    message.body = Json::parse_bytes(body);
  } catch (const Error&) {
    return std::nullopt;
  }
  return std::pair(header.kind, std::move(message));
}

} // namespace assay
