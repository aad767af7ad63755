#include "os/program.hpp"

#include "os/file.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>

namespace assay::os {
namespace {

std::string contents_of(const Descriptor& file) {
  std::string bytes(status_of(file).size, '\0');
  bytes.resize(read_at(file, 0, bytes.data(), bytes.size()));
  return bytes;
}

} // namespace

ProgramOutput run_program(std::vector<std::string> words) {
  const Descriptor out(memfd_create("out", MFD_CLOEXEC));
  const Descriptor err(memfd_create("err", MFD_CLOEXEC));
  if (!out || !err) {
    fail_on(words.front());
  }
  std::vector<char*> argv(words.size() + 1);
  for (size_t index = 0; index < words.size(); ++index) {
    argv[index] = words[index].data();
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, out.number(), standard_output);
  posix_spawn_file_actions_adddup2(&actions, err.number(), standard_error);
  posix_spawn_file_actions_addopen(&actions, standard_input, "/dev/null", O_RDONLY, 0);
  pid_t pid = 0;
  const int fault = posix_spawnp(&pid, argv.front(), &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (fault != 0) {
    errno = fault;
    fail_on(words.front());
  }
  int status = -1;
  while (waitpid(pid, &status, 0) < 0 && errno == EINTR) {
  }
  return {status == 0, contents_of(out), contents_of(err)};
}

std::string user_and_group() { return std::to_string(getuid()) + ':' + std::to_string(getgid()); }

} // namespace assay::os
