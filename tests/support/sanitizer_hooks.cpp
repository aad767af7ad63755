// Linked into every program of `./dev sanitize`. Assay survives a worker's death and a test may not
// notice it, so each report also goes to one log, which must stay empty.
#include "os/sanitizer.hpp"

#include <fcntl.h>
#include <sanitizer/asan_interface.h>
#include <unistd.h>

#include <string_view>

namespace {

void log_report(const char* text) {
  write(assay::os::sanitizer_log, text, std::string_view(text).size());
}

[[gnu::constructor]] void open_log() {
  const int log = open(ASSAY_SANITIZER_LOG, O_WRONLY | O_APPEND);
  dup2(log, assay::os::sanitizer_log);
  close(log);
  __asan_set_error_report_callback(log_report);
}

} // namespace

// This comes before the report, which a sandbox may not let ASan finish.
extern "C" [[gnu::visibility("default")]] void __asan_on_error() {
  log_report("A sanitizer found a fault.\n");
}

// Compiled in, as workers get no environment. The host must see SIGBUS, which means that a file was
// cut short. One test preloads a library.
extern "C" [[gnu::visibility("default")]] const char* __asan_default_options() {
  return "handle_sigill=1:handle_abort=1:handle_sigbus=0:detect_leaks=0:verify_asan_link_order=0:"
         "malloc_context_size=8";
}
