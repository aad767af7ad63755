#include "os/process.hpp"

#include "os/sanitizer.hpp"
#include "os/system.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

namespace assay::os {
namespace {

constexpr int channel_number = 3;
constexpr int lifeline_number = 4;

// A copy that moving other files to their fixed numbers cannot overwrite.
Descriptor out_of_the_way(const Descriptor& file) {
  return Descriptor(fcntl(file.number(), F_DUPFD_CLOEXEC, lifeline_number + 1));
}

// A file that whoever started Assay left open would be a way round the sandbox.
void close_inherited_files() {
  constexpr const char* path = "/proc/self/fd";
  const Descriptor folder(open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  for (const DirectoryEntry& entry : list_directory(folder, path)) {
    const int number = std::stoi(entry.name);
    if (number > lifeline_number && number != folder.number() &&
        !(is_sanitized && number == sanitizer_log)) {
      close(number);
    }
  }
}

} // namespace

Child::Child(const char* argument) {
  auto [ours, theirs] = Channel::make_pair();
  std::array<int, 2> pipe_ends{};
  if (pipe2(pipe_ends.data(), O_CLOEXEC) != 0) {
    fail_on("starting a worker");
  }
  lifeline_ = Descriptor(pipe_ends[1]);
  const Descriptor their_lifeline = out_of_the_way(Descriptor(pipe_ends[0]));
  const Descriptor their_channel = out_of_the_way(theirs.descriptor());

  // Small files free and take the same small blocks again and again; the default keeps only seven.
  std::vector<std::string> variables{
      "GLIBC_TUNABLES=glibc.malloc.tcache_count=256:glibc.malloc.mxfast=0"};
  for (const std::string name : {"HOME", "XDG_STATE_HOME", "LD_LIBRARY_PATH", "TZ"}) {
    if (const auto value = environment(name)) {
      variables.push_back(name + "=" + *value);
    }
  }
  std::vector<char*> envp(variables.size() + 1);
  for (size_t index = 0; index < variables.size(); ++index) {
    envp[index] = variables[index].data();
  }
  std::array argv{const_cast<char*>("assay"), const_cast<char*>(argument), envp.back()};

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, their_channel.number(), channel_number);
  posix_spawn_file_actions_adddup2(&actions, their_lifeline.number(), lifeline_number);
  posix_spawn_file_actions_addopen(&actions, standard_input, "/dev/null", O_RDONLY, 0);
  // Whatever a plugin prints must not get into results.
  posix_spawn_file_actions_adddup2(&actions, standard_error, standard_output);
  errno = posix_spawn(&pid_, "/proc/self/exe", &actions, nullptr, argv.data(), envp.data());
  const bool started = errno == 0;
  posix_spawn_file_actions_destroy(&actions);
  if (!started) {
    fail_on("starting a worker");
  }
  channel_ = std::make_unique<Channel>(std::move(ours));
}

Child::End Child::stop() {
  if (pid_ > 0) {
    kill(pid_, SIGKILL);
    int status = 0;
    while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
    }
    pid_ = 0;
    if (WIFSIGNALED(status)) {
      const int signal = WTERMSIG(status);
      end_ = signal == SIGKILL ? End::killed : End::crashed;
      // Reading a mapped page that the file no longer has.
      end_ = signal == SIGBUS ? End::lost_its_file : end_;
    }
  }
  return end_;
}

Channel connect_to_parent() {
  close_inherited_files();
  // It asks a server to reload, and `pkill -HUP assay` reaches the workers too.
  std::signal(SIGHUP, SIG_IGN);
  // The parent never writes to this pipe, so its only event is the parent's end closing. Unlike
  // PR_SET_PDEATHSIG, this follows the parent process and not the thread that started us.
  if (fcntl(lifeline_number, F_SETSIG, SIGKILL) != 0 ||
      fcntl(lifeline_number, F_SETOWN, getpid()) != 0 ||
      fcntl(lifeline_number, F_SETFL, O_ASYNC) != 0) {
    fail_on("a worker is started by Assay itself");
  }
  // A parent that died before that has left no event to come, but may have left a job.
  if (pollfd lifeline{lifeline_number, POLLIN, 0}; poll(&lifeline, 1, 0) > 0) {
    exit_now(1);
  }
  return Channel(Descriptor(channel_number));
}

} // namespace assay::os
