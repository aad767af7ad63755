#include "base/sha256.hpp"
#include "host/helpers.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace assay;
using namespace assay::test;

namespace {

const std::string broken = R"({"a": "src/**/x.c", "b": "O'Brien, ] NaN",})";
const std::string mended = R"({"a": "src/**/x.c", "b": "O'Brien, ] NaN"})";

struct Broken {
  Json request(const char* strategy = "json_syntax") const {
    return Json::object({{"path", path},
                         {"strategy", strategy},
                         {"confirm", true},
                         {"expected_sha256", sha256_hex(read_file(path))}});
  }
  Outcome repair(Arguments flags, Arguments environment = {}) const {
    flags.insert(flags.begin(), {"repair", path});
    environment.push_back("XDG_STATE_HOME=" + state.path());
    return test::assay(flags, {.environment = environment});
  }

  Folder folder;
  Folder state;
  std::string path = folder.write("a.json", broken);
  Arguments root{"--root", folder.path()};
};

} // namespace

BOOST_FIXTURE_TEST_CASE(a_preview_shows_each_edit_and_writes_nothing, Broken) {
  const Json preview = audit(folder, "preview_repair", at(path));
  BOOST_REQUIRE(preview["edits"].items().size() == 1U);
  const Json& edit = preview["edits"].items().front();
  BOOST_TEST(Json::array({edit["kind"], edit["column"], edit["before"], edit["after"]}) ==
             Json::array({"syntax", 42, ",", ""}));
  BOOST_TEST(preview["final_sha256"] == sha256_hex(mended));
  BOOST_TEST(repair({}).status == 1);
  BOOST_TEST(folder.list() == Arguments{"a.json"});
  BOOST_TEST(read_file(path) == broken);
}

BOOST_FIXTURE_TEST_CASE(a_preview_hides_masked_values, Broken) {
  for (const auto& [name, text] :
       {std::pair{"b.json", "{email: SECRET, /* phone: SECRET */ 'phone': 'SECRET"},
        {"c.json", "{'email': 'SECRET', \"phone\": \"SECRET\n\"}"},
        {"d.csv", "\"id\",\"email\"\r\n\"1\",\"SECRET\"\r\n"}}) {
    const Outcome outcome = call("preview_repair", at(folder.write(name, text)), root);
    BOOST_TEST(!mentions(outcome.out + outcome.err, "SECRET"), outcome.out);
  }
}

BOOST_FIXTURE_TEST_CASE(a_repair_keeps_mode_and_owner_and_never_overwrites_a_backup, Broken) {
  chmod(path.c_str(), 0640);
  const uid_t owner = geteuid() == 0 ? 1234 : geteuid();
  BOOST_REQUIRE(chown(path.c_str(), owner, -1) == 0);
  const Json first = audit(folder, "repair_data", request());
  BOOST_TEST(first["verified"] == true);
  BOOST_TEST(read_file(path) == mended);
  const Json second = audit(folder, "repair_data", request("json_format"));
  BOOST_TEST(second["backup_path"] == path + ".datadoctor.bak.1");
  BOOST_TEST(read_file(first["backup_path"].text()) == broken);
  BOOST_TEST(read_file(second["backup_path"].text()) == mended);
  for (const std::string& name : folder.list()) {
    struct stat status {};
    stat(folder.path(name).c_str(), &status);
    BOOST_TEST((status.st_mode & 0777U) == 0640U);
    BOOST_TEST(status.st_uid == owner);
  }
  const Json third = audit(folder, "repair_data", request("json_format"));
  BOOST_TEST(Json::array({third["changed"], third["backup_path"]}) ==
             Json::array({false, nullptr}));
  BOOST_TEST(folder.list().size() == 3U);
  CHECK_MENTIONS(call("repair_data", with(request(), "path", first["backup_path"]), root).err,
                 "backup");
}

BOOST_FIXTURE_TEST_CASE(a_repair_needs_its_preconditions, Broken) {
  for (const auto& [arguments, cause] :
       {std::pair{with(request(), "confirm", false), "`confirm` must be true"},
        {with(request(), "expected_sha256", sha256_hex("older")), "has changed"},
        {request("json_format"), "cannot mend"},
        {request("csv_normalize"), "the strategies are"},
        {request("json_schema"), "needs a schema"}}) {
    CHECK_MENTIONS(call("repair_data", arguments, root).err, cause);
  }
  CHECK_MENTIONS(repair({"--write", "--policy", "read-only"}).err, "`repair` access");
  CHECK_MENTIONS(repair({"--write", "--strategy", "json_syntax", "--encoding", "latin1"}).err,
                 "UTF-8");
  chmod(path.c_str(), 0444);
  CHECK_MENTIONS(repair({"--write"}).err, "read-only");
  BOOST_TEST(folder.list() == Arguments{"a.json"});
  BOOST_TEST(read_file(path) == broken);
}

BOOST_FIXTURE_TEST_CASE(guesses_and_losses_are_written_only_when_named, Broken) {
  folder.write("a.json", "[NaN, [1");
  CHECK_MENTIONS(repair({"--write"}).err, "--accept guess");
  CHECK_MENTIONS(repair({"--write", "--accept", "guess"}).err, "--accept loss");
  BOOST_TEST(repair({"--write", "--accept", "guess", "--accept", "loss"}).status == 0);
  BOOST_TEST(read_file(path) == "[null, [1]]");
}

BOOST_FIXTURE_TEST_CASE(a_schema_guides_a_repair, Broken) {
  folder.write("a.json", R"({"n": "3"})");
  const std::string schema =
      folder.write("s.json", R"({"properties": {"n": {"type": "integer"}}})");
  BOOST_TEST(repair({"--schema", schema, "--write", "--accept", "guess"}).status == 0);
  BOOST_TEST(read_file(path) == R"({"n": 3})");
}

BOOST_FIXTURE_TEST_CASE(the_host_checks_what_a_strategy_promises, Broken) {
  folder.write("a.json", "[1.25]");
  for (const auto& [strategy, cause] : {std::pair{"rounds", "read back the same"},
                                        {"breaks", "not be valid"},
                                        {"overlaps", "out of order"}}) {
    CHECK_MENTIONS(
        repair({"--write", "--strategy", strategy, "--plugin-dir", built("tests/careless")}).err,
        cause);
  }
  BOOST_TEST(read_file(path) == "[1.25]");
}

BOOST_FIXTURE_TEST_CASE(undo_goes_back_one_repair_at_a_time_unless_the_file_changed, Broken) {
  BOOST_TEST(repair({"--undo"}).status == 2);
  repair({"--write"});
  repair({"--write"});
  const std::string formatted = read_file(path);
  folder.write("a.json", formatted + " ");
  CHECK_MENTIONS(repair({"--undo"}).err, "changed since");
  folder.write("a.json", formatted);
  for (const std::string& earlier : {mended, broken}) {
    BOOST_TEST(repair({"--undo"}).status == 0);
    BOOST_TEST(read_file(path) == earlier);
  }
}

BOOST_AUTO_TEST_CASE(whichever_step_fails_the_file_is_wholly_old_or_wholly_new) {
  for (const std::string how : {"once", "full", "kill"}) {
    int step = 1;
    for (;; ++step) {
      const Broken file;
      const Outcome outcome =
          file.repair({"--write"}, {"LD_PRELOAD=" + built("tests/failing_calls.so"),
                                    "ASAN_OPTIONS=verify_asan_link_order=0", "FAIL_HOW=" + how,
                                    fmt::format("FAIL_AT={}", step)});
      BOOST_TEST_INFO_SCOPE(how << " at step " << step << ": " << outcome.err);
      const std::string now = read_file(file.path);
      BOOST_TEST((now == broken || now == mended));
      BOOST_TEST((how == "kill" || (outcome.status == 0) == (now == mended)));
      if (now == mended || os::status_of(file.path + ".datadoctor.bak")) {
        BOOST_TEST(read_file(file.path + ".datadoctor.bak") == broken);
      }
      BOOST_TEST((how == "kill" || !file.folder.list().front().starts_with('.')));
      BOOST_TEST(file.repair({"--write", "--strategy", "json_syntax"}).status == 0);
      if (!mentions(outcome.err, "[injected]")) {
        break;
      }
    }
    BOOST_TEST(step > 15);
  }
}

BOOST_AUTO_TEST_CASE(of_two_repairs_at_once_one_wins) {
  for (int round = 0; round < 5; ++round) {
    const Broken file;
    Session first(file.root);
    Session second(file.root);
    const Json request = file.request();
    const int64_t first_id = first.send_call("repair_data", request);
    const int64_t second_id = second.send_call("repair_data", request);
    BOOST_TEST(first.await(first_id)["result"].has("isError") !=
               second.await(second_id)["result"].has("isError"));
    BOOST_TEST(read_file(file.path) == mended);
    BOOST_TEST(file.folder.list().size() == 2U);
  }
}
