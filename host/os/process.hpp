#pragma once

#include "os/channel.hpp"

#include <memory>

namespace assay::os {

// A fresh copy of this program that is ended with this object, or with this process however that
// ends. It inherits no memory, no open file but standard error, and only the variables that say
// where things are.
class Child {
public:
  // It is started with this one argument.
  explicit Child(const char* argument);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() { stop(); }

  const Channel& channel() const { return *channel_; }

  enum class End { exited, crashed, killed, lost_its_file };
  // Kills it if it still runs, and says how it ended.
  End stop();

private:
  int pid_ = 0;
  End end_ = End::exited;
  std::unique_ptr<Channel> channel_;
  Descriptor lifeline_;
};

// In the child: its end of the channel. From here on it dies with its parent.
Channel connect_to_parent();

} // namespace assay::os
