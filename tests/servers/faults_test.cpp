#include "os/system.hpp"
#include "servers/client.hpp"
#include "support/session.hpp"

#include <csignal>
#include <future>

using namespace assay;
using namespace assay::test;

namespace {

Postgres& server() {
  static Postgres running;
  return running;
}

void await_sleepers(const std::string& count) {
  server().await("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'", count);
}

// Many rows arrive before the server sleeps.
constexpr const char* stalling =
    "SELECT n, CASE n WHEN 90000 THEN CAST(pg_sleep(600) AS text) END AS pause "
    "FROM generate_series(1, 99000) n";
constexpr const char* patient = "limits.query_timeout_s = 300\nlimits.timeout_ms = 300000\n";

} // namespace

BOOST_AUTO_TEST_CASE(a_server_that_is_down_or_silent_is_an_error) {
  const Client client(server().connection());
  server().stop();
  const Outcome down = client.command({"query", "SELECT 1", "warehouse"});
  BOOST_TEST(down.status == 2);
  BOOST_TEST(says(down, "cannot reach the server at 127.0.0.1"));
  BOOST_TEST(client.command({"privacy", "warehouse"}).status == 2);
  BOOST_TEST(says(client.tool("list_sources", Json::object()), "warehouse"));
  server().start();

  const SilentPort port;
  const Client waiting(fmt::format("[[connections]]\nname = 'warehouse'\ntables = ['*']\ntls = "
                                   "false\nurl = 'postgresql://reader@127.0.0.1:{}/shop'",
                                   port.number));
  BOOST_TEST(says(waiting.rows("SELECT 1"), " 15 s"));
}

BOOST_AUTO_TEST_CASE(a_slow_statement_is_stopped_by_the_server) {
  const Client client("limits.query_timeout_s = 0.3\n" + server().connection());
  BOOST_TEST(says(client.query("SELECT pg_sleep(600)"), "the server stopped it"));
  await_sleepers("0");
}

BOOST_AUTO_TEST_CASE(a_server_that_is_lost_midway_leaves_no_short_answer) {
  const Client client(server().connection());
  auto running = std::async(std::launch::async, [&] {
    return client.command({"query", stalling, "warehouse", "-o", "all.csv"});
  });
  await_sleepers("1");
  server().stop();
  const Outcome outcome = running.get();
  BOOST_TEST(outcome.status == 2);
  BOOST_TEST(says(outcome, "lost in the middle of its answer"));
  BOOST_TEST(client.list().empty());
  server().start();
}

BOOST_AUTO_TEST_CASE(a_cancelled_call_stops_on_the_server_and_the_next_one_works) {
  const Client client(patient + server().connection());
  Session session({}, client.environment);
  const int64_t id =
      session.send_call("run_query", Json::object({{"sql", "SELECT pg_sleep(600)"}}));
  await_sleepers("1");
  session.send_line(fmt::format(
      R"({{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {{"requestId": {}}}}})",
      id));
  await_sleepers("0");
  const Json next = Json::object({{"sql", "SELECT 7"}});
  BOOST_TEST(session.call("run_query", next)["rows"].dump() == "[[7]]");
  server().stop();
  server().start();
  BOOST_TEST(session.call("run_query", next)["rows"].dump() == "[[7]]");
}

BOOST_AUTO_TEST_CASE(an_interrupted_command_stops_on_the_server) {
  const Client client(server().connection());
  const int pid = start({built("bin/assay"), "query", "SELECT pg_sleep(600)", "warehouse"},
                        {.environment = client.environment}, client,
                        {os::standard_input, os::standard_output, os::standard_error});
  await_sleepers("1");
  kill(pid, SIGTERM);
  BOOST_TEST(wait_for(pid) == 128 + SIGTERM);
  await_sleepers("0");
}

BOOST_AUTO_TEST_CASE(the_log_has_the_tables_that_were_read_and_no_password) {
  server().sql("CREATE TABLE asked (a integer); CREATE TABLE pulled (b integer); CREATE TABLE idle "
               "(c integer)");
  const Folder logs;
  const std::string policy =
      fmt::format("audit.path = '{}'\n", logs.path("log")) + server().connection();
  const Client client(policy);
  BOOST_TEST(client.query("SELECT * FROM asked").status == 0);
  BOOST_TEST(client.query("SELECT * FROM pulled", "duckdb").status == 0);
  const Outcome wrong = Client(policy, {"SHOP_PASSWORD=not-the-Word-99"}).query("SELECT 1");
  BOOST_TEST(says(wrong, "password authentication failed"));
  BOOST_TEST(says(Client(policy, {}).query("SELECT 1"), "`password_env` names is not set"));

  const std::string log = read_file(logs.path("log"));
  BOOST_TEST(says(log, "\"asked\""));
  BOOST_TEST(says(log, "\"pulled\""));
  BOOST_TEST(!says(log, "idle"));
  const std::string all = log + wrong.out + wrong.err + client.command({"policy", "show"}).out;
  BOOST_TEST(!says(all, Postgres::password));
  BOOST_TEST(!says(all, "not-the-Word-99"));
}
