#include "os/sandbox.hpp"

#include "base/error.hpp"
#include "os/file.hpp"
#include "os/sanitizer.hpp"
#include "os/system.hpp"

#include <fcntl.h>
#include <linux/futex.h>
#include <linux/landlock.h>
#include <linux/sched.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <memory>

namespace assay::os {
namespace {

// Plugins are loaded on first use, and so are their libraries and iconv's tables.
constexpr std::array system_paths{"/usr/lib",         "/lib",        "/lib64", "/usr/local/lib",
                                  "/etc/ld.so.cache", "/dev/urandom"};

constexpr std::array harmless_calls{
    // Open files
    SCMP_SYS(read), SCMP_SYS(pread64), SCMP_SYS(readv), SCMP_SYS(write), SCMP_SYS(pwrite64),
    SCMP_SYS(writev), SCMP_SYS(lseek), SCMP_SYS(close), SCMP_SYS(fstat), SCMP_SYS(getdents64),
    SCMP_SYS(ftruncate), SCMP_SYS(fallocate), SCMP_SYS(poll), SCMP_SYS(ppoll), SCMP_SYS(recvmsg),
    SCMP_SYS(memfd_create),
    // Names
    SCMP_SYS(stat), SCMP_SYS(lstat), SCMP_SYS(newfstatat), SCMP_SYS(statx), SCMP_SYS(access),
    SCMP_SYS(faccessat), SCMP_SYS(faccessat2), SCMP_SYS(readlink), SCMP_SYS(readlinkat),
    SCMP_SYS(getcwd),
    // Memory
    SCMP_SYS(brk), SCMP_SYS(mmap), SCMP_SYS(munmap), SCMP_SYS(mremap), SCMP_SYS(mprotect),
    SCMP_SYS(madvise),
    // Threads and signals
    SCMP_SYS(futex), SCMP_SYS(set_robust_list), SCMP_SYS(rseq), SCMP_SYS(sched_yield),
    SCMP_SYS(sched_getaffinity), SCMP_SYS(rt_sigaction), SCMP_SYS(rt_sigprocmask),
    SCMP_SYS(rt_sigreturn), SCMP_SYS(sigaltstack), SCMP_SYS(restart_syscall), SCMP_SYS(exit),
    SCMP_SYS(exit_group),
    // Facts
    SCMP_SYS(clock_gettime), SCMP_SYS(clock_getres), SCMP_SYS(gettimeofday), SCMP_SYS(time),
    SCMP_SYS(clock_nanosleep), SCMP_SYS(nanosleep), SCMP_SYS(getrandom), SCMP_SYS(getpid),
    SCMP_SYS(gettid), SCMP_SYS(getuid), SCMP_SYS(geteuid), SCMP_SYS(getgid), SCMP_SYS(getegid),
    SCMP_SYS(sysinfo), SCMP_SYS(uname)};

constexpr std::array fork_calls{
    SCMP_SYS(brk),           SCMP_SYS(munmap),       SCMP_SYS(mremap), SCMP_SYS(close),
    SCMP_SYS(clock_gettime), SCMP_SYS(gettimeofday), SCMP_SYS(time),   SCMP_SYS(getrandom),
    SCMP_SYS(getpid),        SCMP_SYS(exit_group)};

void require(bool done, std::string_view step) {
  if (!done) {
    fail_on(fmt::format("the sandbox could not be set up ({})", step));
  }
}

void allow_reading(const Descriptor& ruleset, const char* path, uint64_t further_rights = 0) {
  Descriptor opened(open(path, O_PATH | O_CLOEXEC));
  if (!opened) {
    return;
  }
  const bool is_folder = status_of(opened).kind == FileKind::directory;
  const landlock_path_beneath_attr rule{LANDLOCK_ACCESS_FS_READ_FILE | further_rights |
                                            (is_folder ? LANDLOCK_ACCESS_FS_READ_DIR : 0),
                                        opened.number()};
  require(syscall(SYS_landlock_add_rule, ruleset.number(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0) ==
              0,
          path);
  // A rule is tied to an inode, and 9p (a Windows drive under WSL) forgets one that is not in use.
  static std::vector<Descriptor> kept_open;
  kept_open.push_back(std::move(opened));
}

void confine_files(const std::vector<std::string>& readable_folders,
                   const std::string& scratch_folder) {
  // Every right of the first version; seccomp denies the calls behind the later ones.
  const landlock_ruleset_attr handled{(LANDLOCK_ACCESS_FS_MAKE_SYM << 1U) - 1};
  const Descriptor ruleset(
      static_cast<int>(syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0)));
  require(static_cast<bool>(ruleset), "Landlock");
  for (const char* path : system_paths) {
    allow_reading(ruleset, path);
  }
  allow_reading(ruleset, (install_prefix() + "/lib/assay/runtime").c_str());
  for (const std::string& path : readable_folders) {
    allow_reading(ruleset, path.c_str());
  }
  if (!scratch_folder.empty()) {
    allow_reading(ruleset, scratch_folder.c_str(),
                  LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_MAKE_REG |
                      LANDLOCK_ACCESS_FS_REMOVE_FILE);
  }
  require(syscall(SYS_landlock_restrict_self, ruleset.number(), 0) == 0, "Landlock");
}

// The calls that a process may make. Any other fails.
class CallRules {
public:
  void add(uint32_t action, int call, std::initializer_list<scmp_arg_cmp> tests) {
    errno = -seccomp_rule_add_array(filter_.get(), action, call, tests.size(), tests.begin());
    require(errno == 0, "seccomp");
  }
  void allow(int call, std::initializer_list<scmp_arg_cmp> tests = {}) {
    add(SCMP_ACT_ALLOW, call, tests);
  }
  void enforce() {
    // That is set already, and a fork may not ask again.
    seccomp_attr_set(filter_.get(), SCMP_FLTATR_CTL_NNP, 0);
    errno = -seccomp_load(filter_.get());
    require(errno == 0, "seccomp");
  }

private:
  std::unique_ptr<void, decltype(&seccomp_release)> filter_{seccomp_init(SCMP_ACT_ERRNO(EACCES)),
                                                            seccomp_release};
};

void allow_forking(CallRules& rules) {
  rules.allow(SCMP_SYS(clone), {{0, SCMP_CMP_MASKED_EQ, ~uint64_t{CLONE_PIDFD}, SIGCHLD}});
  // With these a fork confines itself further.
  rules.allow(SCMP_SYS(prctl), {{0, SCMP_CMP_EQ, PR_SET_PDEATHSIG, 0}});
  rules.allow(SCMP_SYS(getppid));
  rules.allow(SCMP_SYS(seccomp));
  for (const uint64_t resource : {RLIMIT_DATA, RLIMIT_CPU}) {
    rules.allow(SCMP_SYS(prlimit64), {{0, SCMP_CMP_EQ, 0, 0}, {1, SCMP_CMP_EQ, resource, 0}});
  }
}

// The worker never makes or connects a socket: `connect` only says that it did. So this holds on
// kernels whose Landlock knows no network.
void allow_dialing(CallRules& rules) {
  constexpr uint32_t kind = ~uint32_t{SOCK_NONBLOCK | SOCK_CLOEXEC};
  rules.add(SCMP_ACT_TRAP, SCMP_SYS(socket),
            {{0, SCMP_CMP_EQ, AF_INET, 0}, {1, SCMP_CMP_MASKED_EQ, kind, SOCK_STREAM}});
  for (const int call : {SCMP_SYS(connect), SCMP_SYS(setsockopt)}) {
    rules.add(SCMP_ACT_ERRNO(0), call, {});
  }
  for (const int call : {SCMP_SYS(recvfrom), SCMP_SYS(getsockopt), SCMP_SYS(getsockname),
                         SCMP_SYS(getpeername), SCMP_SYS(shutdown)}) {
    rules.allow(call);
  }
  // A newer libcurl does not start without one.
  rules.allow(SCMP_SYS(eventfd2));
  rules.allow(SCMP_SYS(sendto), {{3, SCMP_CMP_MASKED_EQ, MSG_FASTOPEN, 0}});
  rules.allow(SCMP_SYS(fcntl), {{1, SCMP_CMP_EQ, F_SETFL, 0}});
}

void confine_calls(bool has_landlock, bool may_fork, bool has_scratch_folder, bool may_dial) {
  CallRules rules;
  if (may_dial) {
    allow_dialing(rules);
  }
  // With that flag, sending connects a socket anew.
  rules.allow(SCMP_SYS(sendmsg), {{2, SCMP_CMP_MASKED_EQ, MSG_FASTOPEN, 0}});
  if (may_fork) {
    allow_forking(rules);
  }
  for (const int call : harmless_calls) {
    rules.allow(call);
  }
  // Where some files may be written, Landlock says which.
  const uint64_t writing = has_scratch_folder ? O_TRUNC : O_ACCMODE | O_CREAT | O_TRUNC;
  if (has_scratch_folder) {
    for (const int call : {SCMP_SYS(unlink), SCMP_SYS(unlinkat), SCMP_SYS(statfs)}) {
      rules.allow(call);
    }
  }
  rules.allow(SCMP_SYS(open), {{1, SCMP_CMP_MASKED_EQ, writing, O_RDONLY}});
  rules.allow(SCMP_SYS(openat), {{2, SCMP_CMP_MASKED_EQ, writing, O_RDONLY}});
  // These two keep their flags where seccomp cannot see them. Callers fall back on ENOSYS.
  rules.add(has_landlock ? SCMP_ACT_ALLOW : SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(openat2), {});
  rules.add(SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), {});
  rules.allow(SCMP_SYS(clone), {{0, SCMP_CMP_MASKED_EQ, CLONE_THREAD, CLONE_THREAD}});
  rules.allow(SCMP_SYS(tgkill), {{0, SCMP_CMP_EQ, static_cast<uint64_t>(getpid()), 0}});
  rules.allow(SCMP_SYS(prlimit64), {{2, SCMP_CMP_EQ, 0, 0}}); // reading limits only
  for (const uint64_t command :
       {F_GETFD, F_SETFD, F_GETFL, F_DUPFD_CLOEXEC, F_GETLK, F_SETLK, F_ADD_SEALS, F_GET_SEALS}) {
    rules.allow(SCMP_SYS(fcntl), {{1, SCMP_CMP_EQ, command, 0}});
  }
  rules.enforce();
}

// While its file can still be read.
void load_time_zone() {
  // With TZ unset, the C library would look for the zone again later, and settle for UTC.
  setenv("TZ", ":/etc/localtime", 0);
  tzset();
}

void limit(int resource, uint64_t amount) {
  rlimit current{};
  getrlimit(resource, &current);
  amount = amount < current.rlim_max ? amount : current.rlim_max;
  const rlimit lowered{amount, amount};
  require(setrlimit(resource, &lowered) == 0, "resource limits");
}

void limit_memory(uint64_t bytes) {
  // A sanitizer's shadow memory alone is terabytes.
  if constexpr (!is_sanitized) {
    limit(RLIMIT_DATA, bytes);
  }
}

} // namespace

int landlock_version() {
  const long version =
      syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
  return version < 0 ? 0 : static_cast<int>(version);
}

void enter_sandbox(const std::vector<std::string>& readable_folders, uint64_t memory_bytes,
                   bool may_fork, const std::string& scratch_folder, bool may_dial) {
  load_time_zone();
  // RLIMIT_DATA leaves out mapped input. A core dump would put that input on disk.
  limit_memory(memory_bytes);
  limit(RLIMIT_CORE, 0);
  require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0, "no new privileges");
  const bool has_landlock = landlock_version() > 0;
  if (has_landlock) {
    confine_files(readable_folders, scratch_folder);
  } else if (!scratch_folder.empty()) {
    fail("the work needs the temporary folder, and without Landlock a worker may write nowhere; "
         "have the owner raise limits.worker_memory_mb");
  }
  confine_calls(has_landlock, may_fork, !scratch_folder.empty(), may_dial);
}

void enter_fork_sandbox(int answer, uint64_t memory_bytes, uint64_t cpu_seconds) {
  limit_memory(memory_bytes);
  limit(RLIMIT_CPU, cpu_seconds);
  CallRules rules;
  for (const int call : fork_calls) {
    rules.allow(call);
  }
  rules.allow(SCMP_SYS(sendmsg), {{0, SCMP_CMP_EQ, static_cast<uint64_t>(answer), 0}});
  // Other kinds of mapping would not count against the limit.
  constexpr uint64_t kind = ~uint64_t{MAP_FIXED | MAP_NORESERVE};
  rules.allow(SCMP_SYS(mmap), {{3, SCMP_CMP_MASKED_EQ, kind, MAP_PRIVATE | MAP_ANONYMOUS}});
  // It cannot wait, so its processor time is all of its time.
  rules.allow(SCMP_SYS(futex), {{1, SCMP_CMP_EQ, FUTEX_WAKE_PRIVATE, 0}});
  if constexpr (is_sanitized) {
    rules.allow(SCMP_SYS(write), {{0, SCMP_CMP_EQ, sanitizer_log, 0}});
    rules.allow(SCMP_SYS(sigaltstack)); // at each throw or exit
  }
  rules.enforce();
}

} // namespace assay::os
