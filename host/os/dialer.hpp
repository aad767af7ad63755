// How a worker that may open no socket reaches one address: the host connects on its behalf.
#pragma once

#include "os/channel.hpp"

#include <thread>

namespace assay::os {

// The host's side. It answers each request with a new TCP connection to its one address.
class Dialer {
public:
  Dialer(std::string host, uint16_t port);
  Dialer(const Dialer&) = delete;
  Dialer& operator=(const Dialer&) = delete;
  ~Dialer();

  // For the worker.
  Descriptor take_far_end() { return std::move(far_end_); }

private:
  Descriptor far_end_;
  Descriptor near_end_;
  std::thread thread_;
};

// The worker's side. From now on, a `socket` call that seccomp traps returns such a connection.
void take_sockets_from(Descriptor dialer);

// Why the last such call failed, or empty. It is told once.
std::string take_dialing_fault();

} // namespace assay::os
