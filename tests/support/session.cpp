#include "support/session.hpp"

#include "os/system.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>

namespace assay::test {
namespace {

// {reading end, writing end}
std::pair<os::Descriptor, os::Descriptor> make_pipe() {
  std::array<int, 2> ends{};
  BOOST_REQUIRE(pipe2(ends.data(), O_CLOEXEC) == 0);
  return {os::Descriptor(ends[0]), os::Descriptor(ends[1])};
}

} // namespace

Session::Session(const Arguments& flags, Arguments environment) {
  os::ignore_broken_pipes();
  auto [input, to_server] = make_pipe();
  auto [from_server, output] = make_pipe();
  Arguments command{built("bin/assay"), "serve"};
  command.insert(command.end(), flags.begin(), flags.end());
  environment.emplace_back("LOG_LEVEL=warn");
  pid_ = start(command, {.environment = std::move(environment)}, home_,
               {input.number(), output.number(), os::standard_error});
  to_server_ = std::move(to_server);
  from_server_ = std::move(from_server);
}

void Session::send_line(std::string_view line) const {
  os::write_all(to_server_.number(), std::string(line) + '\n');
}

Json Session::receive() {
  std::array<char, 65536> block;
  while (unread_.find('\n') == std::string::npos) {
    const size_t size = os::read_some(from_server_.number(), block.data(), block.size());
    if (size == 0) {
      return {};
    }
    unread_.append(block.data(), size);
  }
  const size_t end = unread_.find('\n');
  Json message = Json::parse(std::string_view(unread_).substr(0, end));
  unread_.erase(0, end + 1);
  return message;
}

int64_t Session::send(const std::string& method, const Json& params) {
  send_line(
      Json::object({{"jsonrpc", "2.0"}, {"id", next_id_}, {"method", method}, {"params", params}})
          .dump());
  return next_id_++;
}

int64_t Session::send_call(const std::string& tool, const Json& arguments) {
  return send("tools/call", Json::object({{"name", tool}, {"arguments", arguments}}));
}

Json Session::await(int64_t id) {
  for (;;) {
    Json message = receive();
    BOOST_REQUIRE_MESSAGE(!message.is_null(), "the server ended before it answered");
    if (message["id"] == Json(id)) {
      return message;
    }
  }
}

Json Session::call(const std::string& tool, const Json& arguments) {
  const Json response = await(send_call(tool, arguments));
  BOOST_REQUIRE_MESSAGE(response.has("result"), response);
  const std::string& text = response["result"]["content"].items().at(0)["text"].text();
  return response["result"]["isError"].is_true() ? Json::object({{"isError", true}, {"text", text}})
                                                 : Json::parse(text);
}

int Session::finish() {
  to_server_ = {};
  if (pid_ != 0) {
    status_ = wait_for(std::exchange(pid_, 0));
  }
  return status_;
}

} // namespace assay::test
