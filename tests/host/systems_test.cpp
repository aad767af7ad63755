// Assay among other kernels, mounts, shells and clients.
#include "filters/server.hpp"
#include "host/helpers.hpp"
#include "os/sanitizer.hpp"
#include "os/writing.hpp"
#include "support/debian_tools.hpp"

#include <sys/xattr.h>
#include <unistd.h>

using namespace assay;
using namespace assay::test;

namespace {

Arguments system_with(const std::string& trait) {
  return {"LD_PRELOAD=" + built("tests/other_system.so"), "ASAN_OPTIONS=verify_asan_link_order=0",
          "OTHER_SYSTEM=" + trait};
}

Outcome print_config(const std::string& client, Arguments environment) {
  return test::assay({"serve", "--root", "/usr", "--print-config", client},
                     {.environment = std::move(environment)});
}

} // namespace

BOOST_AUTO_TEST_CASE(reading_writing_and_filters_work_where_a_call_is_missing) {
  for (const char* trait :
       {"openat2 forbidden", "O_TMPFILE unknown", "no pidfd", "no statx", "no Landlock"}) {
    const Folder folder;
    const RunOptions options{.environment = system_with(trait), .directory = folder.path()};
    folder.write("a.json", "[1,2,]");
    folder.write("sum.py", filter_code("return str(sum(data))"));
    const Outcome repair = test::assay({"repair", "a.json", "--write"}, options);
    BOOST_TEST(repair.status == 0, trait << ": " << repair.err);
    const Outcome filter = test::assay({"filter", "sum.py", "a.json"}, options);
    BOOST_TEST(filter.out.starts_with("3"), trait << ": " << filter.err);
    BOOST_TEST(folder.list() == (Arguments{"a.json", "a.json.datadoctor.bak", "sum.py"}));
  }
}

#ifdef __x86_64__
// A sanitizer's memory is too much for the emulator.
BOOST_AUTO_TEST_CASE(csv_is_read_on_processors_that_lack_some_instructions,
                     *boost::unit_test::enable_if<!os::is_sanitized && has_debian_tools>()) {
  const Folder folder;
  std::string rows;
  for (int row = 0; row < 1000; ++row) {
    rows += "1,\"a, b\"\n";
  }
  const std::string path = folder.write("a.csv", "id,name\n" + rows);
  for (const char* processor : {"max,-pclmulqdq", "qemu64"}) {
    const Outcome outcome =
        run({"qemu-x86_64", "-cpu", processor, built("bin/plugin_probe"), "validate", path});
    BOOST_TEST_REQUIRE(outcome.status == 0, processor << ": " << outcome.err);
    BOOST_TEST(outcome.json() == probe({"validate", path}));
  }
}
#endif

BOOST_AUTO_TEST_CASE(progress_has_no_total_unless_that_is_known) {
  const Folder folder;
  folder.write("a.csv", "a,b\n1,x\n");
  const Folder state;
  os::make_folders(state.path("log.running"));
  Session session({"--root", folder.path()}, {"DATABRIDGE_AUDIT_LOG=" + state.path("log")});
  session.await(session.send("ping"));
  int64_t id = 0;
  {
    // The call waits for the log, until a report is due.
    const os::Descriptor turn = os::open_directory(state.path("log.running"));
    os::lock_file(turn);
    id = session.send("tools/call", Json::parse(R"({"name": "profile_dataset",
        "arguments": {"path": "a.csv"}, "_meta": {"progressToken": 1}})"));
    usleep(500'000);
  }
  const Json report = session.receive()["params"];
  BOOST_TEST(report["progress"].count() > 0U, report);
  BOOST_TEST(!report.has("total"));
  BOOST_TEST(!session.await(id)["result"].has("isError"));
}

BOOST_AUTO_TEST_CASE(a_change_is_seen_through_a_cache_of_attributes) {
  const Folder folder;
  Session session({"--root", folder.path()}, system_with("cached attributes"));
  for (const int number : {1, 2}) {
    folder.write("remote.csv", fmt::format("a,b\n{},x\n", number));
    // A file that has only just changed is not kept.
    usleep(50'000);
    const Json result = session.call(
        "run_query", Json::object({{"source", "remote"}, {"sql", "SELECT a FROM remote"}}));
    BOOST_TEST(result["rows"] == Json::array({Json::array({number})}));
  }
}

BOOST_AUTO_TEST_CASE(a_server_starts_among_the_variables_of_other_programs) {
  const Folder folder;
  const std::string policy = folder.write("locked.toml", "locked = ['server']");
  for (const char* variable : {"LOG_LEVEL=INFO", "LOG_LEVEL=trace", "LOG_LEVEL=20", "PORT=0",
                               "PORT=tcp://db:5432", "HOST= ", "TRANSPORT=smtp"}) {
    for (const Arguments& command : {Arguments{"serve"}, Arguments{"serve", "--policy", policy}}) {
      const Outcome served =
          test::assay(command, {.input = R"({"jsonrpc": "2.0", "id": 1, "method": "ping"})",
                                .environment = {variable}});
      BOOST_TEST(mentions(served.out, R"("result":{})"), variable << ": " << served.err);
    }
  }
  BOOST_TEST(test::assay({"serve"}, {.environment = {"LOG_LEVEL=ERROR"}}).err == "");
  CHECK_MENTIONS(print_config("cursor", {"TRANSPORT=HTTP", "PORT=0"}).err, "PORT");
}

BOOST_AUTO_TEST_CASE(a_client_s_entry_keeps_the_state_folder) {
  const Json entry = print_config("cursor", {"XDG_STATE_HOME=/var/state"}).json();
  BOOST_TEST(entry["mcpServers"]["assay"]["env"].dump() == R"({"XDG_STATE_HOME":"/var/state"})");
}

BOOST_AUTO_TEST_CASE(a_windows_client_starts_the_server_through_wsl) {
  const Arguments wsl{"WSL_DISTRO_NAME=Debian", "XDG_STATE_HOME=/var/state", "DATABRIDGE_MASK=a"};
  const Json entry = print_config("claude-desktop", wsl).json()["mcpServers"]["assay"];
  BOOST_TEST(entry["command"] == "wsl.exe");
  BOOST_TEST(entry["args"].strings() ==
             (Arguments{"--distribution", "Debian", "--exec", os::real_path(built("bin/assay")),
                        "serve", "--root", "/usr"}));
  BOOST_TEST(entry["env"]["WSLENV"] == "DATABRIDGE_MASK:XDG_STATE_HOME");
  BOOST_TEST(!mentions(print_config("claude-code", wsl).out, "wsl.exe"));
}

BOOST_AUTO_TEST_CASE(an_unusable_state_folder_stops_a_repair_before_its_backup) {
  const Folder folder;
  const std::string path = folder.write("a.json", "[1,]");
  const Outcome outcome = test::assay(
      {"repair", path, "--write"}, {.environment = {"XDG_STATE_HOME=" + folder.write("file", "")}});
  CHECK_MENTIONS(outcome.err, "XDG_STATE_HOME");
  BOOST_TEST(folder.list() == (Arguments{"a.json", "file"}));
  BOOST_TEST(read_file(path) == "[1,]");
}

BOOST_AUTO_TEST_CASE(a_repair_keeps_a_file_s_tags) {
  const Folder folder;
  const std::string path = folder.write("a.json", "[1,]");
  const bool has_attributes = setxattr(path.c_str(), "user.xdg.tags", "red", 3, 0) == 0;
  BOOST_TEST(test::assay({"repair", path, "--write"}).status == 0);
  BOOST_TEST(getxattr(path.c_str(), "user.xdg.tags", nullptr, 0) == (has_attributes ? 3 : -1));
}

BOOST_AUTO_TEST_CASE(a_name_that_looks_like_the_one_asked_for_is_offered) {
  const Folder folder;
  folder.write("Export 9.41\u202FAM.csv", "a\n1\n");
  folder.write("Ann\u2019s/b.csv", "a\n1\n");
  folder.write("Orders.CSV", "a\n1\n");
  folder.write("my\u00A0own.pem", "secret");
  const auto error = [&](const std::string& path) {
    return call("inspect_file", at(path), {"--root", folder.path()}).err;
  };
  CHECK_MENTIONS(error("Export 9.41 AM.csv"), R"("Export 9.41\u202fAM.csv")");
  CHECK_MENTIONS(error("Ann's/b.csv"), R"("Ann\u2019s")");
  CHECK_MENTIONS(error("orders.csv"), R"("Orders.CSV")");
  BOOST_TEST(!mentions(error("my own.\uFF50em"), "u00a0"));
  CHECK_MENTIONS(assay_in(folder, {"check", "Export 9.41 AM.csv"}).err, "u202f");
}
