// What a client's narrower policy leaves it of a server, and what the log says that it read.
#include "servers/client.hpp"

#include <fmt/core.h>

using namespace assay;
using namespace assay::test;

namespace {

struct Narrowed {
  Narrowed() {
    server.sql("CREATE TABLE deals AS SELECT 1 AS id, 987654 AS bonus;"
               "CREATE TABLE reviews AS SELECT 1 AS id, 'HR-ONLY' AS verdict");
  }

  // All that the client gets for the statement.
  std::string answer(const std::string& policy, const std::string& sql, const char* dialect) const {
    owner.state.write("sales.toml", policy);
    const Outcome outcome = owner.tool(
        "run_query", Json::object({{"sql", sql}, {"source", "warehouse"}, {"dialect", dialect}}),
        {"--client", "sales"});
    return outcome.out + outcome.err;
  }

  size_t calls_that_read(const std::string& name) const {
    const Outcome shown = owner.command({"log", "show", "--file", name, "--format", "json"});
    return shown.json()["entries"].items().size();
  }

  Postgres server;
  Client owner{fmt::format("version = 2\n{}\n[[server.clients]]\nname = 'sales'\n"
                           "token_sha256 = '{:a<64}'\npolicy = 'sales.toml'",
                           server.connection(), "")};
};

} // namespace

BOOST_FIXTURE_TEST_CASE(a_client_reads_only_the_tables_and_columns_that_it_keeps, Narrowed) {
  const std::string deals_only = "connections = [{ name = 'warehouse', tables = ['deals'] }]";
  for (const char* dialect : {"server", "duckdb"}) {
    BOOST_TEST_INFO_SCOPE(dialect);
    BOOST_TEST(says(answer(deals_only, "SELECT * FROM deals", dialect), "987654"));
    for (const char* sql : {"SELECT * FROM reviews", "SELECT * FROM public.reviews",
                            "SELECT (SELECT verdict FROM reviews) FROM deals"}) {
      BOOST_TEST(!mentions(answer(deals_only, sql, dialect), "HR-ONLY"), sql);
    }
    for (const char* policy : {"connections = []", "deny = ['tables']", "mask.fields = ['bonus']",
                               "files = [{ match = '*', mask.hide = ['bonus'] }]"}) {
      BOOST_TEST(!mentions(answer(policy, "SELECT * FROM deals", dialect), "987654"), policy);
    }
  }
  BOOST_TEST(calls_that_read("reviews") == 0U);

  BOOST_TEST(says(answer("limits.max_rows = 9", "SELECT * FROM reviews", "server"), "HR-ONLY"));
  BOOST_TEST(says(answer("limits.max_rows = 9", "SELECT * FROM reviews", "duckdb"), "HR-ONLY"));
  BOOST_TEST(calls_that_read("warehouse:reviews") == 2U);
  BOOST_TEST(calls_that_read("warehouse") > 2U);
}
