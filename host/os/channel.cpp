#include "os/channel.hpp"

#include "base/error.hpp"

#include <poll.h>
#include <sched.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <span>

namespace assay::os {
namespace {

constexpr size_t files_in_a_lot = 250;

struct Packet {
  Packet(char* data, size_t size) : part{data, size} {
    header.msg_iov = &part;
    header.msg_iovlen = 1;
  }

  iovec part;
  msghdr header{};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(files_in_a_lot * sizeof(int))> control{};
};

} // namespace

std::pair<Channel, Channel> Channel::make_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    fail_on("connecting to a worker");
  }
  return {Channel(Descriptor(ends[0])), Channel(Descriptor(ends[1]))};
}

bool Channel::send(std::string_view bytes, const std::vector<Descriptor>& files) const {
  if (files.size() > bytes.size() * files_in_a_lot) {
    fail("one message to or from a worker cannot carry {} files", files.size());
  }
  for (std::span<const Descriptor> rest = files; !bytes.empty();) {
    // The system takes only so many files at once, and each lot needs a byte to travel with.
    const std::span lot = rest.first(std::min(rest.size(), files_in_a_lot));
    Packet packet(const_cast<char*>(bytes.data()), lot.size() < rest.size() ? 1 : bytes.size());
    if (!lot.empty()) {
      packet.header.msg_control = packet.control.data();
      packet.header.msg_controllen = CMSG_SPACE(lot.size() * sizeof(int));
      cmsghdr* rights = CMSG_FIRSTHDR(&packet.header);
      *rights = {CMSG_LEN(lot.size() * sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
      for (size_t index = 0; index < lot.size(); ++index) {
        const int number = lot[index].number();
        std::memcpy(CMSG_DATA(rights) + index * sizeof number, &number, sizeof number);
      }
    }
    const ssize_t sent = sendmsg(socket_.number(), &packet.header, MSG_NOSIGNAL);
    if (sent >= 0) {
      bytes.remove_prefix(sent);
      rest = rest.subspan(lot.size());
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

bool Channel::receive(char* buffer, size_t size, std::vector<Descriptor>& files) const {
  for (size_t done = 0; done < size;) {
    Packet packet(buffer + done, size - done);
    packet.header.msg_control = packet.control.data();
    packet.header.msg_controllen = packet.control.size();
    const ssize_t got = recvmsg(socket_.number(), &packet.header, MSG_CMSG_CLOEXEC);
    if (got < 0 && errno == EINTR) {
      continue;
    }
    if (got <= 0) {
      return false;
    }
    done += got;
    if (const cmsghdr* rights = CMSG_FIRSTHDR(&packet.header)) {
      for (size_t at = 0; at < rights->cmsg_len - CMSG_LEN(0); at += sizeof(int)) {
        int number = -1;
        std::memcpy(&number, CMSG_DATA(rights) + at, sizeof number);
        files.emplace_back(number);
      }
    }
    if ((packet.header.msg_flags & MSG_CTRUNC) != 0) {
      return false;
    }
  }
  return true;
}

bool Channel::wait(int milliseconds) const {
  pollfd waiting{socket_.number(), POLLIN, 0};
  return poll(&waiting, 1, milliseconds) > 0;
}

void Channel::wait_awake() const {
  const auto until = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
  while (!wait(0) && std::chrono::steady_clock::now() < until) {
    sched_yield();
  }
}

void Channel::limit_waiting(int64_t milliseconds) const {
  const timeval limit{milliseconds / 1000, milliseconds % 1000 * 1000};
  for (const int direction : {SO_RCVTIMEO, SO_SNDTIMEO}) {
    setsockopt(socket_.number(), SOL_SOCKET, direction, &limit, sizeof limit);
  }
}

} // namespace assay::os
