#include "support/support.hpp"

#include "base/error.hpp"
#include "base/paths.hpp"
#include "os/memory.hpp"
#include "os/system.hpp"

#include <fcntl.h>
#include <grp.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>

namespace fs = std::filesystem;

std::ostream& assay::operator<<(std::ostream& stream, const Json& value) {
  return stream << value.dump();
}

namespace assay::test {
namespace {

constexpr uid_t nobody = 65534;
constexpr int skipped = 77;

std::vector<char*> pointers_to(const Arguments& texts) {
  std::vector<char*> pointers;
  for (const std::string& text : texts) {
    pointers.push_back(const_cast<char*>(text.c_str()));
  }
  pointers.push_back(nullptr);
  return pointers;
}

std::string contents(const os::Descriptor& file) {
  return std::string(os::Mapping(file, os::status_of(file).size).bytes());
}

// A copy of the program that any user can run, wherever the build tree is.
std::string public_program() {
  static const Folder copy;
  if (!fs::exists(copy.path("bin"))) {
    for (const char* part : {"bin", "lib", "share"}) {
      fs::copy(built(part), copy.path(part),
               fs::copy_options::recursive | fs::copy_options::copy_symlinks);
    }
  }
  return copy.path("bin/assay");
}

} // namespace

Folder::Folder() : path_(fs::canonical(fs::temp_directory_path()) / "assay-test-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) {
    os::fail_on(path_);
  }
  fs::permissions(path_, fs::perms{0755});
}

Folder::~Folder() {
  std::error_code ignored;
  fs::permissions(path_, fs::perms::owner_all, fs::perm_options::add, ignored);
  for (const auto& entry : fs::recursive_directory_iterator(path_, ignored)) {
    if (!entry.is_symlink() && entry.is_directory()) {
      fs::permissions(entry, fs::perms::owner_all, fs::perm_options::add, ignored);
    }
  }
  fs::remove_all(path_, ignored);
}

std::string Folder::path(std::string_view name) const { return join_path(path_, name); }

std::string Folder::write(std::string_view name, std::string_view bytes) const {
  std::string file = path(name);
  fs::create_directories(parent_path(file));
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

std::vector<std::string> Folder::list() const { return list_files(path_); }

std::string read_file(const std::string& path) { return os::read_small_file(path, SIZE_MAX); }

std::vector<std::string> list_files(const std::string& folder) {
  std::vector<std::string> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_directory()) {
      files.push_back(entry.path().lexically_relative(folder));
    }
  }
  std::sort(files.begin(), files.end());
  return files;
}

bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

Json Outcome::json() const {
  try {
    return Json::parse(out);
  } catch (const Error&) {
    fail("not JSON (status {}): {}{}", status, out, err);
  }
}

std::string built(std::string_view relative_path) {
  return join_path(os::install_prefix(), relative_path);
}

int start(const Arguments& command, const RunOptions& options, const Folder& home,
          const std::vector<int>& streams) {
  fs::permissions(home.path(), fs::perms::all);
  Arguments environment = options.environment;
  environment.push_back("PATH=" + os::environment("PATH").value_or("/usr/bin:/bin"));
  if (const auto libraries = os::environment("LD_LIBRARY_PATH")) {
    environment.push_back("LD_LIBRARY_PATH=" + *libraries);
  }
  if (std::ranges::none_of(environment,
                           [](const auto& entry) { return entry.starts_with("HOME="); })) {
    environment.push_back("HOME=" + home.path());
  }
  const auto argv = pointers_to(command);
  const auto envp = pointers_to(environment);

  const pid_t child = fork();
  if (child == 0) {
    const bool ready = dup2(streams[0], 0) == 0 && dup2(streams[1], 1) == 1 &&
                       dup2(streams[2], 2) == 2 &&
                       (options.directory.empty() || chdir(options.directory.c_str()) == 0) &&
                       (!options.unprivileged || geteuid() != 0 ||
                        (setgroups(0, nullptr) == 0 && setgid(nobody) == 0 && setuid(nobody) == 0));
    if (ready) {
      execvpe(argv[0], argv.data(), envp.data());
    }
    _exit(127);
  }
  return child;
}

int wait_for(int pid) {
  int status = 0;
  waitpid(pid, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

Outcome run(const Arguments& command, const RunOptions& options) {
  const Folder home;
  const os::Descriptor in = os::memory_file();
  const os::Descriptor out = os::memory_file();
  const os::Descriptor err = os::memory_file();
  os::write_all(in.number(), options.input);
  lseek(in.number(), 0, SEEK_SET);
  // A parent and its workers share these, and must not write over each other.
  fcntl(out.number(), F_SETFL, O_APPEND);
  fcntl(err.number(), F_SETFL, O_APPEND);
  const int status =
      wait_for(start(command, options, home, {in.number(), out.number(), err.number()}));
  return {status, contents(out), contents(err)};
}

Outcome assay(Arguments arguments, const RunOptions& options) {
  arguments.insert(arguments.begin(), options.unprivileged ? public_program() : built("bin/assay"));
  return run(arguments, options);
}

Outcome call(const std::string& tool, const Json& arguments, const Arguments& flags) {
  Arguments command{"call", tool, "-"};
  command.insert(command.end(), flags.begin(), flags.end());
  return assay(command, {.input = arguments.dump()});
}

Json probe(Arguments arguments) {
  arguments.insert(arguments.begin(), built("bin/plugin_probe"));
  return run(arguments).json();
}

std::string corpus(std::string_view name) {
  const auto path = os::real_path_if_exists(join_path("../shared/corpora", name));
  if (!path) {
    fmt::print("skipped: there is no ../shared/corpora/{}\n", name);
    std::fflush(stdout);
    _exit(skipped);
  }
  return *path;
}

} // namespace assay::test
