#include "base/text.hpp"
#include "host/helpers.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <list>

using namespace assay;
using namespace assay::test;

namespace {

struct Logged {
  explicit Logged(std::string_view more = "")
      : flags{"--root",
              folder.path(),
              "--plugin-dir",
              built("tests/faulty"),
              "--policy",
              folder.write("p.toml", fmt::format("[audit]\npath = 'log/audit.jsonl'\n{}", more))} {
    folder.write("a.json", "1");
  }

  std::vector<std::string> lines() const { return split(trim(read_file(path)), '\n'); }
  Json entry(size_t index) const { return Json::parse(lines().at(index)); }
  Outcome verify() const { return test::assay({"log", "verify", path, "--format", "json"}); }
  void inspect(int times) const {
    Session session(flags);
    while (times-- > 0) {
      BOOST_REQUIRE(session.call("inspect_file", at("a.json")).has("result"));
    }
  }

  Folder folder;
  Arguments flags;
  std::string path = folder.path("log/audit.jsonl");
};

} // namespace

BOOST_FIXTURE_TEST_CASE(a_call_that_reaches_no_tool_is_logged, Logged) {
  Session session(flags);
  session.await(session.send_call("inspect_fiel", at("SECRET")));
  session.await(session.send_call("inspect_file", "SECRET"));
  session.await(session.send("tools/call", Json::array({"SECRET"})));
  session.send_line(
      R"({"jsonrpc": "2.0", "method": "tools/call", "params": {"name": "scan_data"}})");
  session.await(session.send("tools/lost"));
  BOOST_TEST(call("lost", Json::object(), flags).status == 2);
  BOOST_TEST(call("inspect_file", "SECRET", flags).status == 2);
  Json tools;
  for (size_t index = 0; index < lines().size(); ++index) {
    tools.push(entry(index)["tool"]);
    BOOST_TEST(entry(index)["status"] == "error");
  }
  BOOST_TEST(tools == Json::array({"inspect_fiel", "inspect_file", "", "scan_data", "lost",
                                   "inspect_file"}));
  BOOST_TEST(!mentions(read_file(path), "SECRET"));
  BOOST_TEST(verify().status == 0);
}

BOOST_FIXTURE_TEST_CASE(every_call_is_logged_without_its_data, Logged) {
  folder.write("t.csv", "id,email\n1,x\n2,y\n");
  Session session(flags);
  session.call("run_query",
               Json::object({{"sql", "SELECT id FROM t WHERE id > 0"}, {"source", "t"}}));
  session.call("inspect_file", at("/etc/passwd"));
  session.call("inspect_file", Json::object({{"paht", "SECRET"}}));
  session.call("validate_json", Json::object({{"schema", Json::object()}, {"instance", "SECRET"}}));
  session.call(
      "run_query",
      Json::object(
          {{"sql", "SELECT 1 FROM t WHERE email IN ('SECRET', \"SECRET\", 5550100) -- SECRET"},
           {"source", "t"}}));
  BOOST_TEST(entry(0)["args"]["sql"] == "SELECT id FROM t WHERE id > 0");
  BOOST_TEST(entry(0)["rows"] == 2);
  BOOST_TEST(Json::array({entry(0)["status"], entry(1)["status"], entry(2)["status"]}) ==
             Json::array({"ok", "refused", "error"}));
  BOOST_TEST(entry(3)["args"]["instance"]["bytes"] == 6);
  BOOST_TEST(entry(4)["args"]["sql"] == "SELECT ? FROM t WHERE email IN (?, ?, ?) ?");
  BOOST_TEST(!mentions(read_file(path), "SECRET"));
  BOOST_TEST(os::status_of(path)->mode == 0600U);
  CHECK_MENTIONS(session.call("inspect_file", at(path))["text"].text(), "withheld");
}

BOOST_AUTO_TEST_CASE(the_log_is_in_the_state_folder_by_default) {
  Session session({});
  session.call("explain_validation", Json::object({{"errors", Json::array()}}));
  CHECK_MENTIONS(read_file(session.home().path(".local/state/assay/audit.jsonl")),
                 "explain_validation");
}

BOOST_FIXTURE_TEST_CASE(an_edited_moved_or_removed_entry_is_found, Logged) {
  inspect(4);
  BOOST_TEST(verify().status == 0);
  const std::vector<std::string> whole = lines();
  std::string edited = whole[1];
  edited.replace(edited.find("a.json"), 1, "b");
  for (const auto& [changed, code] : std::vector<std::pair<Arguments, const char*>>{
           {{whole[0], edited, whole[2], whole[3]}, "log.edited"},
           {{whole[0], whole[2], whole[3]}, "log.removed"},
           {{whole[1], whole[2], whole[3]}, "log.removed"},
           {{whole[0], whole[1], whole[2], whole[3], whole[1]}, "log.chain"},
           {{whole[0], whole[1], whole[2]}, "log.removed"}}) {
    folder.write("log/audit.jsonl", join(changed, "\n") + "\n");
    BOOST_TEST(verify().status == 1);
    BOOST_TEST(verify().json()["findings"].items().at(0)["code"] == code);
  }
  // Later calls do not cover a cut end, even if the head goes too.
  inspect(1);
  BOOST_TEST(verify().status == 1);
  folder.write("log/audit.jsonl", whole[0] + "\n");
  unlink((path + ".head").c_str());
  inspect(1);
  BOOST_TEST(verify().status == 1);
}

BOOST_AUTO_TEST_CASE(servers_share_one_chain_across_rotations) {
  const Logged log("rotate_bytes = 5000\n");
  std::list<Session> sessions;
  for (int server = 0; server < 3; ++server) {
    Session& session = sessions.emplace_back(log.flags);
    for (int index = 0; index < 40; ++index) {
      session.send_call("inspect_file", at("a.json"));
    }
  }
  for (Session& session : sessions) {
    for (int index = 0; index < 40; ++index) {
      BOOST_REQUIRE(session.receive().has("result"));
    }
  }
  const Json result = log.verify().json();
  BOOST_TEST(result["valid"] == true, result);
  BOOST_TEST(result["entries"] == 120);
  const Arguments files = result["files"].strings();
  BOOST_REQUIRE(files.size() > 3);
  unlink(files[0].c_str());
  BOOST_TEST(log.verify().status == 3);
  unlink(files[2].c_str());
  BOOST_TEST(log.verify().status == 1);
}

BOOST_FIXTURE_TEST_CASE(a_call_whose_server_is_killed_is_logged_by_the_next, Logged) {
  Session session(flags);
  session.send_call("inspect_file", at(folder.write("slow.fault", "dawdle")));
  while (run({"grep", "-rq", "slow.fault", folder.path("log")}).status != 0) {
    usleep(5000);
  }
  kill(session.pid(), SIGKILL);
  session.finish();
  inspect(1);
  BOOST_TEST(entry(0)["status"] == "interrupted");
  BOOST_TEST(entry(1)["status"] == "ok");
  BOOST_TEST(verify().status == 0);
}

BOOST_FIXTURE_TEST_CASE(a_call_that_cannot_be_logged_is_not_answered, Logged) {
  inspect(3);
  // No file may grow past 1 KB, as on a full disk.
  Arguments command{"sh",
                    "-c",
                    R"(trap '' XFSZ; ulimit -f 2; exec "$@")",
                    "sh",
                    built("bin/assay"),
                    "call",
                    "inspect_file",
                    at("a.json").dump()};
  command.insert(command.end(), flags.begin(), flags.end());
  const Outcome outcome = run(command);
  BOOST_TEST(outcome.out.empty());
  CHECK_MENTIONS(outcome.err, "the audit log cannot be written");
  inspect(1);
  BOOST_TEST(verify().json()["entries"] == 5);
  BOOST_TEST(verify().status == 0);
}

BOOST_FIXTURE_TEST_CASE(commands_are_logged_where_the_policy_places_the_log, Logged) {
  BOOST_TEST(assay_in(folder, {"check", "a.json", "--policy", "p.toml"}).status == 0);
  BOOST_TEST(entry(0)["tool"] == "assay check");
}
