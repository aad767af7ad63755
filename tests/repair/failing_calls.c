/* Preloaded into the program, this makes the Nth call that changes a file go wrong. FAIL_AT is N.
 * FAIL_HOW is "kill", "once" (an I/O error) or "full" (no space, from then on). */
#define _GNU_SOURCE
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int fails(void) {
  static int calls = 0;
  const char* place = getenv("FAIL_AT");
  const char* how = getenv("FAIL_HOW");
  const int is_full = strcmp(how, "full") == 0;
  if (++calls < atoi(place) || (calls > atoi(place) && !is_full)) {
    return 0;
  }
  static const char mark[] = "[injected]";
  syscall(SYS_write, STDERR_FILENO, mark, sizeof mark - 1);
  if (strcmp(how, "kill") == 0) {
    raise(SIGKILL);
  }
  errno = is_full ? ENOSPC : EIO;
  return 1;
}

#define FAILING(name, call, parameters, ...)                                                       \
  long failing_##name parameters __asm__(#name);                                                   \
  long failing_##name parameters { return fails() ? -1 : syscall(call, __VA_ARGS__); }

FAILING(pwrite, SYS_pwrite64, (long a, long b, long c, long d), a, b, c, d)
FAILING(fsync, SYS_fsync, (long a), a)
FAILING(fchown, SYS_fchown, (long a, long b, long c), a, b, c)
FAILING(fchmod, SYS_fchmod, (long a, long b), a, b)
FAILING(mkdirat, SYS_mkdirat, (long a, long b, long c), a, b, c)
FAILING(linkat, SYS_linkat, (long a, long b, long c, long d, long e), a, b, c, d, e)
FAILING(renameat, SYS_renameat2, (long a, long b, long c, long d), a, b, c, d, 0)
FAILING(renameat2, SYS_renameat2, (long a, long b, long c, long d, long e), a, b, c, d, e)
