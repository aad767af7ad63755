// One `assay serve` for many calls, as starting the program for each would take minutes.
#pragma once

#include "support/support.hpp"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>

namespace assay::test {

class Server {
public:
  explicit Server(Arguments flags = {}) {
    flags.insert(flags.begin(), {built("bin/assay"), "serve", "--log-level", "error"});
    std::vector<char*> words;
    for (std::string& flag : flags) {
      words.push_back(flag.data());
    }
    words.push_back(nullptr);
    std::string home = "HOME=" + home_.path();
    char* const environment[] = {home.data(), nullptr};
    int ends[2] = {};
    BOOST_REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0);
    child_ = fork();
    if (child_ == 0) {
      dup2(ends[1], 0);
      dup2(ends[1], 1);
      execve(words[0], words.data(), environment);
      _exit(127);
    }
    close(ends[1]);
    stream_ = fdopen(ends[0], "r");
    request("initialize", Json::parse(R"({"protocolVersion": "2025-06-18", "capabilities": {},
                                          "clientInfo": {"name": "test", "version": "1"}})"));
  }
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server() {
    std::fclose(stream_);
    waitpid(child_, nullptr, 0);
  }

  // The tool's text block: parsed, or as a string if the call failed.
  Json call(std::string_view tool, const Json& arguments) {
    const Json result =
        request("tools/call", Json::object({{"name", tool}, {"arguments", arguments}}));
    const Json& text = result["content"].items().at(0)["text"];
    return result["isError"].is_true() ? text : Json::parse(text.text());
  }

private:
  Json request(std::string_view method, const Json& params) {
    const std::string line =
        Json::object({{"jsonrpc", "2.0"}, {"id", ++id_}, {"method", method}, {"params", params}})
            .dump() +
        '\n';
    BOOST_REQUIRE(write(fileno(stream_), line.data(), line.size()) == std::ssize(line));
    char* reply = nullptr;
    size_t room = 0;
    BOOST_REQUIRE(getline(&reply, &room, stream_) > 0);
    const std::string text = reply;
    std::free(reply);
    return Json::parse(text)["result"];
  }

  Folder home_;
  pid_t child_ = 0;
  std::FILE* stream_ = nullptr;
  int id_ = 0;
};

} // namespace assay::test
