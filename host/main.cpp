#include "cli/command_line.hpp"
#include "os/standard_streams.hpp"
#include "os/system.hpp"
#include "workers/job.hpp"

int main(int count, char** words) {
  assay::os::reserve_standard_streams();
  assay::os::ignore_broken_pipes();
  assay::os::allow_many_open_files();
  const std::vector<std::string> arguments(words + 1, words + count);
  if (arguments.size() == 1 && arguments.front() == assay::worker_argument) {
    assay::os::exit_now(assay::run_worker());
  }
  return assay::run_command_line(arguments);
}
