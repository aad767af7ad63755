#pragma once

#include "os/channel.hpp"

#include <atomic>
#include <optional>

namespace assay {

// What the host and a worker send each other.
struct Message {
  std::string job{};                   // the name of the one to run, in a message of that kind
  std::string bytes{};                 // see codec.hpp
  std::vector<os::Descriptor> files{}; // such as sealed shared memory
  std::string reads{};                 // as received: what the job has read since its last message
};

enum class MessageKind : uint64_t {
  setup, // to a new worker
  job,   // to a worker; answered by any number of parts and then one of the last three
  part,
  done,
  error,   // the job failed
  failure, // the job failed, and the worker must not be used again
};

// Both fail if the other end has gone or, for `receive`, makes no sense.
bool send_message(const os::Channel& channel, MessageKind kind, const Message& message,
                  const std::string& reads = {});
std::optional<std::pair<MessageKind, Message>>
receive_message(const os::Channel& channel, uint64_t max_part_size = uint64_t{1} << 32U);

// A page of memory that the host and one worker share, so that progress costs no message.
struct Heartbeat {
  std::atomic<uint64_t> beats;
  std::atomic<uint64_t> bytes_done;
  std::atomic<uint64_t> item; // of a batch: the one to blame if the worker dies
  std::atomic<bool> stop;
};

} // namespace assay
