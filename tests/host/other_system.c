/* Preloaded into the program, this makes the system behave as some others do. OTHER_SYSTEM names
 * what differs. The seccomp rules pass on to the workers. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/sched.h>
#include <seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static int has(const char* trait) { return strcmp(getenv("OTHER_SYSTEM"), trait) == 0; }

__attribute__((constructor)) static void deny_calls(void) {
  scmp_filter_ctx rules = seccomp_init(SCMP_ACT_ALLOW);
  if (has("openat2 forbidden")) {
    seccomp_rule_add(rules, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(openat2), 0);
  } else if (has("O_TMPFILE unknown")) {
    seccomp_rule_add(rules, SCMP_ACT_ERRNO(EISDIR), SCMP_SYS(openat), 1,
                     SCMP_A2(SCMP_CMP_MASKED_EQ, O_TMPFILE, O_TMPFILE));
  } else if (has("no pidfd")) {
    seccomp_rule_add(rules, SCMP_ACT_ERRNO(EINVAL), SCMP_SYS(clone), 1,
                     SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_PIDFD, CLONE_PIDFD));
    seccomp_rule_add(rules, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(pidfd_send_signal), 0);
  } else if (has("no statx")) {
    seccomp_rule_add(rules, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(statx), 0);
  } else if (has("no Landlock")) {
    seccomp_rule_add(rules, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(landlock_create_ruleset), 0);
  }
  if (seccomp_load(rules) != 0) {
    abort();
  }
  seccomp_release(rules);
}

/* As on NFS, the attributes of a file named remote.* stay as first seen until a sync is forced. */
static struct stat cached;

static int is_remote(const char* path) { return strstr(path, "/remote.") != NULL; }

long cached_fstatat(int folder, const char* path, struct stat* status,
                    int flags) __asm__("fstatat");
long cached_fstatat(int folder, const char* path, struct stat* status, int flags) {
  if (!has("cached attributes") || !is_remote(path)) {
    return syscall(SYS_newfstatat, folder, path, status, flags);
  }
  if (cached.st_ino == 0 && syscall(SYS_newfstatat, folder, path, &cached, flags) != 0) {
    return -1;
  }
  *status = cached;
  return 0;
}

long syncing_statx(int folder, const char* path, int flags, int mask,
                   void* status) __asm__("statx");
long syncing_statx(int folder, const char* path, int flags, int mask, void* status) {
  if ((flags & AT_STATX_FORCE_SYNC) != 0 && is_remote(path)) {
    cached.st_ino = 0;
  }
  return syscall(SYS_statx, folder, path, flags, mask, status);
}
