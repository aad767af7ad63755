#pragma once

#include "os/file.hpp"

namespace assay::os {

// One end of a two-way stream between processes that can also carry open files.
class Channel {
public:
  static std::pair<Channel, Channel> make_pair();
  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  const Descriptor& descriptor() const { return socket_; }

  // Both return false if the other end has gone. Files arrive with the first of their bytes.
  bool send(std::string_view bytes, const std::vector<Descriptor>& files = {}) const;
  bool receive(char* buffer, size_t size, std::vector<Descriptor>& files) const;

  // Whether there is something to receive, or the end of the stream, within this time.
  bool wait(int milliseconds) const;
  // Returns once there is, or in a fraction of a millisecond. It does not sleep, as waking an idle
  // core takes longer than a small job.
  void wait_awake() const;
  // Makes a `receive` that waits longer than this return false.
  void limit_waiting(int64_t milliseconds) const;

private:
  Descriptor socket_;
};

} // namespace assay::os
