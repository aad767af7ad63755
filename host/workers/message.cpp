#include "workers/message.hpp"

#include <algorithm>

namespace assay {
namespace {

// So many of a message's bytes go in its first send, as each send may have to wake the reader.
constexpr size_t sent_with_header = size_t{16} << 10U;

struct Header {
  MessageKind kind;
  uint64_t job_size;
  uint64_t reads_size;
  uint64_t bytes_size;
};

} // namespace

bool send_message(const os::Channel& channel, MessageKind kind, const Message& message,
                  const std::string& reads) {
  const Header header{kind, message.job.size(), reads.size(), message.bytes.size()};
  std::string start =
      std::string(reinterpret_cast<const char*>(&header), sizeof header) + message.job + reads;
  start.append(message.bytes, 0, sent_with_header);
  return channel.send(start, message.files) &&
         channel.send(std::string_view(message.bytes)
                          .substr(std::min(message.bytes.size(), sent_with_header)));
}

std::optional<std::pair<MessageKind, Message>> receive_message(const os::Channel& channel,
                                                               uint64_t max_part_size) {
  Header header{};
  Message message;
  if (!channel.receive(reinterpret_cast<char*>(&header), sizeof header, message.files) ||
      header.kind > MessageKind::failure || header.job_size > max_part_size ||
      header.reads_size > max_part_size || header.bytes_size > max_part_size) {
    return std::nullopt;
  }
  message.job.resize(header.job_size);
  message.reads.resize(header.reads_size);
  message.bytes.resize(header.bytes_size);
  if (!channel.receive(message.job.data(), message.job.size(), message.files) ||
      !channel.receive(message.reads.data(), message.reads.size(), message.files) ||
      !channel.receive(message.bytes.data(), message.bytes.size(), message.files)) {
    return std::nullopt;
  }
  return std::pair(header.kind, std::move(message));
}

} // namespace assay
