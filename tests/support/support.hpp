// Running the real programs on real files.
#pragma once

#include "base/json.hpp"

#include <boost/test/unit_test.hpp>

namespace assay {
std::ostream& operator<<(std::ostream& stream, const Json& value);
} // namespace assay

namespace assay::test {

using Arguments = std::vector<std::string>;

// A scratch folder, removed with all in it.
class Folder {
public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  const std::string& path() const { return path_; }
  std::string path(std::string_view name) const;
  // Makes any folders on the way, and returns the file's path.
  std::string write(std::string_view name, std::string_view bytes) const;
  // Every file below, as sorted relative paths.
  std::vector<std::string> list() const;

private:
  std::string path_;
};

std::string read_file(const std::string& path);
// The files below a folder, as sorted relative paths.
std::vector<std::string> list_files(const std::string& folder);
bool mentions(std::string_view text, std::string_view part);

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;

  Json json() const;
};

struct RunOptions {
  std::string input{};
  Arguments environment{}; // NAME=value; beyond these, only search paths and a scratch HOME are set
  std::string directory{};
  bool unprivileged = false; // as a user who is not root, so that file modes count
};

// A path in the build tree, such as "bin/assay".
std::string built(std::string_view relative_path);

// Starts a program with these three standard streams, and returns its process id.
int start(const Arguments& command, const RunOptions& options, const Folder& home,
          const std::vector<int>& streams);
// Its exit status, or 128 and the signal that ended it.
int wait_for(int pid);

Outcome run(const Arguments& command, const RunOptions& options = {});
Outcome assay(Arguments arguments, const RunOptions& options = {});
// `assay call TOOL JSON FLAGS...`
Outcome call(const std::string& tool, const Json& arguments, const Arguments& flags = {});
// The JSON that plugin_probe prints; see plugin_probe.cpp.
Json probe(Arguments arguments);

// The path of a shared corpus. Without it the whole program ends as skipped, so tests that need one
// go in a file of their own.
std::string corpus(std::string_view name);

} // namespace assay::test
