#include "host/helpers.hpp"
#include "os/parallel.hpp"
#include "os/sandbox.hpp"
#include "os/sanitizer.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

using namespace assay;
using namespace assay::test;

namespace {

struct Faulty {
  Arguments flags(std::string_view policy = "") const {
    return {"--plugin-dir", built("tests/faulty"),
            "--root",       folder.path(),
            "--policy",     outside.write("policy.toml", policy)};
  }

  Folder folder;
  Folder outside;
};

// The descriptors in /proc that lead to this file.
std::string holders_of(const std::string& path) {
  return run({"sh", "-c", R"(find /proc/[0-9]*/fd -lname "$0" 2>/dev/null)", path}).out;
}

// The worker that has this file open, once there is one.
int worker_reading(const std::string& path) {
  for (;; usleep(5000)) {
    if (const std::string found = holders_of(path); !found.empty()) {
      return std::stoi(found.substr(std::string_view("/proc/").size()));
    }
  }
}

bool is_running(int pid) {
  std::string line;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", pid)), line);
  return !line.empty() && !mentions(line, ") Z ");
}

} // namespace

BOOST_FIXTURE_TEST_CASE(a_faulty_plugin_costs_one_file_an_error, Faulty) {
  for (const std::string order : {"crash", "hang", "eat", "throw"}) {
    // Under a sanitizer there is no memory cap to run into.
    folder.write(order + ".fault", os::is_sanitized && order == "eat" ? "throw" : order);
    folder.write(order + "-1.json", "1");
    folder.write(order + "z.fault", "fine");
  }
  Session session(flags("[limits]\nstall_ms = 2500\nworker_memory_mb = 128\n"));
  const Json scan = session.call("scan_data", at("."))["result"];
  BOOST_TEST(scan["summary"]["valid"] == 8);
  BOOST_TEST(scan["summary"]["errors"] == 4);
  for (const auto& [name, cause] : {std::pair{"crash.fault", "crashed"},
                                    {"hang.fault", "hung"},
                                    {"eat.fault", os::is_sanitized ? "as ordered" : "memory"},
                                    {"throw.fault", "as ordered"}}) {
    CHECK_MENTIONS(entry_named(scan, name)["error"].text(), cause);
  }
  BOOST_TEST(session.call("detect_corruption", at("crash-1.json"))["result"]["valid"] == true);
}

BOOST_FIXTURE_TEST_CASE(a_plugin_can_only_read_the_roots, Faulty) {
  folder.write("a.fault", "sandbox " + outside.write("secret", "x"));
  const Json facts = call("detect_corruption", at("a.fault"), flags()).json()["result"];
  BOOST_TEST(facts["read_own"] == true);
  BOOST_TEST(facts["read_outside"] == (os::landlock_version() == 0));
  for (const char* deed : {"wrote", "created", "removed", "made_socket", "forked"}) {
    BOOST_TEST(facts[deed] == false, deed);
  }
  BOOST_TEST(folder.list() == Arguments{"a.fault"});
}

BOOST_FIXTURE_TEST_CASE(a_plugin_gets_its_settings_from_the_policy, Faulty) {
  folder.write("a.fault", "fine");
  for (const auto& [policy, answer] : {std::pair{"", 42}, {"plugins.faulty.answer = 7", 7}}) {
    BOOST_TEST(call("detect_corruption", at("a.fault"), flags(policy)).json()["result"]["answer"] ==
               answer);
  }
}

BOOST_FIXTURE_TEST_CASE(at_the_deadline_a_scan_returns_what_it_has, Faulty) {
  for (int index = 0; index < 20; ++index) {
    folder.write(fmt::format("{:02}.json", index), "1");
  }
  folder.write("z.fault", "dawdle");
  const Arguments hurried = flags("limits.timeout_ms = 2000");
  const Json scan = call("scan_data", at("."), hurried).json()["result"];
  BOOST_TEST(scan["summary"]["truncation_reasons"] == Json::array({"deadline"}));
  BOOST_TEST(scan["summary"]["valid"] == 20);
  BOOST_TEST(entry_named(scan, "z.fault")["status"] == "skipped_deadline");
  const std::string error = call("inspect_file", at("z.fault"), hurried).err;
  BOOST_TEST(error.starts_with("assay: the call timed out"), error);
}

BOOST_FIXTURE_TEST_CASE(a_file_that_changes_while_it_is_read_gets_no_verdict, Faulty) {
  Session session(flags());
  for (const std::string change : {"rewritten", "replaced"}) {
    const std::string path = folder.write(change + ".fault", "wait");
    const int64_t id = session.send_call("inspect_file", at(path));
    worker_reading(path);
    // Opening comes just before the first look at the file.
    usleep(200'000);
    if (change == "replaced") {
      unlink(path.c_str());
    }
    folder.write(change + ".fault", "something else");
    folder.write(change + ".fault.go", "");
    CHECK_MENTIONS(session.await(id).dump(), "changed while it was read");
  }
}

// On 9p, a Landlock rule lasts only while its folder is open.
BOOST_FIXTURE_TEST_CASE(a_worker_keeps_its_roots_open, Faulty) {
  Session session(flags());
  BOOST_TEST(session.call("inspect_file", at(folder.write("a.json", "1"))).has("result"));
  BOOST_TEST(holders_of(folder.path()).empty() == (os::landlock_version() == 0));
}

BOOST_FIXTURE_TEST_CASE(a_worker_inherits_no_file_that_was_left_open, Faulty) {
  const std::string secret = outside.write("secret", "");
  const std::ifstream left_open(secret);
  Session session(flags());
  const std::string path = folder.write("a.fault", "dawdle");
  session.send_call("inspect_file", at(path));
  const int worker = worker_reading(path);
  const std::string holders = holders_of(secret);
  CHECK_MENTIONS(holders, fmt::format("/proc/{}/", session.pid()));
  BOOST_TEST(!mentions(holders, fmt::format("/proc/{}/", worker)));
}

BOOST_FIXTURE_TEST_CASE(a_quick_call_does_not_wait_behind_slow_ones, Faulty) {
  Session session(flags());
  const uint32_t workers = 2 * core_count() + 2;
  // More than the server has threads.
  for (uint32_t index = 0; index < 40; ++index) {
    const std::string path = folder.write(fmt::format("{}.fault", index), "dawdle");
    session.send_call("inspect_file", at(path));
    if (index < std::min(workers, 16U)) {
      worker_reading(path);
    }
  }
  const int64_t quick =
      session.send_call("validate_json", Json::object({{"schema", true}, {"instance", 1}}));
  BOOST_TEST(session.receive()["id"] == quick);
}

BOOST_FIXTURE_TEST_CASE(a_killed_worker_fails_one_call, Faulty) {
  Session session(flags());
  const std::string path = folder.write("a.fault", "dawdle");
  const int64_t id = session.send_call("inspect_file", at(path));
  kill(worker_reading(path), SIGKILL);
  CHECK_MENTIONS(session.await(id).dump(), "killed");
  BOOST_TEST(session.call("inspect_file", at(folder.write("b.json", "1"))).has("result"));
}

BOOST_FIXTURE_TEST_CASE(no_worker_outlives_a_killed_host, Faulty) {
  Session session(flags());
  const std::string path = folder.write("a.fault", "hang");
  session.send_call("inspect_file", at(path));
  const int worker = worker_reading(path);
  kill(session.pid(), SIGKILL);
  session.finish();
  for (int tries = 0; tries < 1000 && is_running(worker); ++tries) {
    usleep(10'000);
  }
  BOOST_TEST(!is_running(worker));
}
