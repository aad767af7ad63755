// A validator for .fault files that does what the file says, to show that the host survives it.
#include <assay/validator.hpp>

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <string>

ASSAY_MANIFEST(R"(
name = "faulty"
description = "Misbehaves on request"

[formats.fault]
extensions = [".fault"]
offers = ["validator"]

[settings.answer]
default = 42
description = "Reported as a fact"
)");

namespace {

using assay::sdk::Call;

void eat_memory() {
  constexpr size_t bite = size_t{16} << 20U;
  for (;;) {
    static char* volatile kept = nullptr;
    kept = new char[bite];
    std::memset(kept, 1, bite);
  }
}

// What a plugin should not be able to do. `outside` is a file beyond the roots.
void try_the_sandbox(const Call& call, const std::string& outside) {
  const std::string own(call.path());
  const auto tell = [&](const char* name, bool done) {
    call.json_fact(name, done ? "true" : "false");
  };
  tell("read_own", open(own.c_str(), O_RDONLY) >= 0);
  tell("read_outside", open(outside.c_str(), O_RDONLY) >= 0);
  tell("wrote", open(own.c_str(), O_WRONLY) >= 0);
  tell("created", open((own + ".new").c_str(), O_CREAT | O_WRONLY, 0600) >= 0);
  tell("removed", unlink(own.c_str()) == 0);
  tell("made_socket", socket(AF_UNIX, SOCK_STREAM, 0) >= 0);
  const pid_t child = fork();
  if (child == 0) {
    _exit(0);
  }
  tell("forked", child > 0);
}

void validate(const Call& call) {
  const std::string_view order = call.bytes();
  if (order == "crash") {
    std::raise(SIGSEGV);
  } else if (order == "hang") {
    sleep(1000);
  } else if (order == "eat") {
    eat_memory();
  } else if (order == "throw") {
    throw std::runtime_error("as ordered");
  } else if (order.starts_with("sandbox ")) {
    try_the_sandbox(call, std::string(order.substr(order.find(' ') + 1)));
  }
  // Slow but alive, until the deadline or, with "wait", until the file beside it appears.
  while (order == "dawdle" ||
         (order == "wait" && access((std::string(call.path()) + ".go").c_str(), F_OK) != 0)) {
    call.progress(0, 0);
    usleep(2000);
  }
  call.json_fact("answer", call.setting("answer").value_or("null"));
}

} // namespace

ASSAY_OFFERS(assay::sdk::validator<validate>("fault"))
