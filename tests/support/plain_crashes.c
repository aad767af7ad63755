/* For plugins that crash on purpose under `./dev sanitize`: that is no fault to report. */
#include <signal.h>

__attribute__((constructor)) static void crash_plainly(void) {
  signal(SIGSEGV, SIG_DFL);
  signal(SIGABRT, SIG_DFL);
}
