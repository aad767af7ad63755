#pragma once

#include "os/file.hpp"
#include "support/support.hpp"

namespace assay::test {

// A running `assay serve`, spoken to over standard input and output.
class Session {
public:
  explicit Session(const Arguments& flags, Arguments environment = {});
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { finish(); }

  int pid() const { return pid_; }
  const Folder& home() const { return home_; }

  void send_line(std::string_view line) const;
  // The next message; null once the server has ended.
  Json receive();

  // Sends a request, and returns its id.
  int64_t send(const std::string& method, const Json& params = Json::object());
  int64_t send_call(const std::string& tool, const Json& arguments);
  // The response with this id. Messages before it are dropped.
  Json await(int64_t id);
  // A tool's result: the JSON of its text or, for an error, {"isError": true, "text": ...}.
  Json call(const std::string& tool, const Json& arguments);

  // Closes the server's input, and returns its exit status.
  int finish();

private:
  Folder home_;
  int pid_ = 0;
  int status_ = 0;
  int64_t next_id_ = 1;
  os::Descriptor to_server_;
  os::Descriptor from_server_;
  std::string unread_;
};

} // namespace assay::test
