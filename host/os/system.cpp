#include "os/system.hpp"

#include "base/error.hpp"
#include "base/paths.hpp"
#include "os/file.hpp"

#include <pwd.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <ctime>

namespace assay::os {
namespace {

constexpr int64_t ns_per_second = 1'000'000'000;
constexpr int64_t ns_per_ms = 1'000'000;

} // namespace

uint32_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

std::optional<std::string> environment(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr || *value == '\0' ? std::nullopt : std::optional<std::string>(value);
}

std::string home_directory() {
  if (auto home = environment("HOME")) {
    return *home;
  }
  const passwd* user = getpwuid(getuid());
  if (user == nullptr) {
    fail("this user has no home folder; set HOME");
  }
  return user->pw_dir;
}

std::string state_directory() {
  const std::string base = environment("XDG_STATE_HOME").value_or(".local/state");
  return normal_path(base.starts_with('/') ? "/" : home_directory(), join_path(base, "assay"));
}

std::string current_directory() { return real_path("."); }

std::string absolute_path(std::string_view base, std::string_view path) {
  const bool from_home = path == "~" || path.starts_with("~/");
  return normal_path(base, from_home ? home_directory().append(path.substr(1)) : path);
}

std::string settled_path(const std::string& path) {
  const auto real = real_path_if_exists(path);
  return real ? *real : join_path(settled_path(parent_path(path)), file_name(path));
}

std::string executable_path() { return real_path("/proc/self/exe"); }

std::string install_prefix() {
  static const std::string prefix = parent_path(parent_path(executable_path()));
  return prefix;
}

int64_t now_ns() {
  timespec time{};
  clock_gettime(CLOCK_REALTIME, &time);
  return time.tv_sec * ns_per_second + time.tv_nsec;
}

std::string utc_time(int64_t time_ns, bool with_milliseconds) {
  const time_t seconds = time_ns / ns_per_second;
  tm parts{};
  gmtime_r(&seconds, &parts);
  std::array<char, 40> text{};
  std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%S", &parts);
  return with_milliseconds
             ? fmt::format("{}.{:03}Z", text.data(), time_ns % ns_per_second / ns_per_ms)
             : fmt::format("{}Z", text.data());
}

bool is_terminal(int descriptor) { return isatty(descriptor) == 1; }
void allow_many_open_files() {
  constexpr rlim_t enough = 65536;
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur < enough) {
    files.rlim_cur = std::min(files.rlim_max, enough);
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

void ignore_broken_pipes() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}
void exit_now(int status) { _exit(status); }

} // namespace assay::os
