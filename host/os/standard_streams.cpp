#include "os/standard_streams.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace assay::os {

void reserve_standard_streams() {
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
    // Numbers are given out lowest first. Read-only, so that writing results still fails.
    if (fcntl(stream, F_GETFD) < 0) {
      open("/dev/null", O_RDONLY);
    }
  }
}

} // namespace assay::os
