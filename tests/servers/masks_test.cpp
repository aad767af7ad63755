#include "servers/twins.hpp"

using namespace assay;
using namespace assay::test;

namespace {

const Postgres& server() {
  static const Postgres running;
  return running;
}

} // namespace

BOOST_AUTO_TEST_CASE(twins_give_the_same_output) {
  check_twins({[](const std::string& sql) { server().sql(sql); },
               [](const std::string& schema) {
                 return server().connection("warehouse", R"(["*"])", schema);
               },
               Postgres::environment()});
}

BOOST_AUTO_TEST_CASE(a_token_is_the_same_as_in_a_file) {
  server().sql("CREATE TABLE members AS SELECT 1 AS id, 'ann@example.com' AS email");
  const Client client(server().connection());
  client.write("leads.csv", "email,score\nann@example.com,7\nbob@example.com,8\n");
  const Json request =
      Json::object({{"sql", "SELECT id, score, email FROM members JOIN leads USING (email)"},
                    {"sources", Json::array({"warehouse", "leads"})}});
  const Outcome joined = client.tool("run_query", request, {"--root", client.path()});
  BOOST_TEST(says(joined, R"([[1,7,"tok_)"));
  BOOST_TEST(says(client.query("SELECT email FROM members"), "set `dialect` to duckdb"));
  BOOST_TEST(client.rows("SELECT email FROM members") == R"([["ann@example.com"]])");
}

BOOST_AUTO_TEST_CASE(an_error_quotes_no_masked_value) {
  server().sql(R"(CREATE TABLE guarded AS SELECT 'off-the-record' AS grade;
                  ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
                  CREATE POLICY failing ON guarded USING (CAST(grade AS integer) > 0))");
  const Client client("mask.fields = ['grade']\nmask.detect = []\n" + server().connection());
  const std::string sql = "SELECT count(*) FROM guarded";
  BOOST_TEST(says(client.query(sql), R"(for type integer: "***")"));
  const Outcome pulled = client.query(sql, "duckdb");
  BOOST_TEST(says(pulled, "22P02"));
  BOOST_TEST(!says(pulled, "off-the"));
  BOOST_TEST(says(client.rows(sql, {"warehouse", "--no-mask"}), "off-the-record"));
  BOOST_TEST(says(client.query("SELECT CAST('seven' AS integer)"), "seven"));
}

BOOST_AUTO_TEST_CASE(a_value_far_past_the_sample_is_masked) {
  server().sql(
      R"(CREATE TABLE remarks AS SELECT n AS id, CASE n WHEN 9000 THEN 'ask ann@example.com'
                  ELSE 'fine' END AS remark FROM generate_series(1, 9000) n)");
  const Client client(server().connection());
  const std::string sql = "SELECT remark FROM remarks WHERE id = 9000";
  BOOST_TEST(says(client.query(sql), "part of the text in `remark` is masked"));
  BOOST_TEST(says(client.query(sql, "duckdb"), "ask tok_"));

  const Outcome found = client.command({"privacy", "warehouse:remarks", "--check"});
  BOOST_TEST(found.status == 1);
  BOOST_TEST(says(found, "found in 1 of 9,000 values"));
  BOOST_TEST(says(found, "match = \"warehouse\"\nmask = { known = [\"remarks.remark\"] }"));
  const Client knowing(server().connection() + found.out.substr(found.out.find("[[files]]")));
  BOOST_TEST(knowing.command({"privacy", "warehouse:remarks", "--check"}).status == 0);

  const Client limited("limits.server_rows = 100\n" + server().connection());
  const Outcome partial = limited.command({"privacy", "warehouse:remarks"});
  BOOST_TEST(partial.status == 3);
  BOOST_TEST(says(partial, "only the first 100 rows of `remarks`"));
}

BOOST_AUTO_TEST_CASE(a_label_masks_the_value_beside_it) {
  server().sql(R"(CREATE TABLE settings (key text, value text);
                  INSERT INTO settings VALUES ('colour', 'red'), ('password', 'hunter2hunter2'))");
  const Client client(server().connection());
  BOOST_TEST(says(client.query("SELECT * FROM settings"), "Refused"));
  const Outcome pulled = client.query("SELECT * FROM settings", "duckdb");
  BOOST_TEST(says(pulled, "colour"));
  BOOST_TEST(!says(pulled, "hunter2"));
}

BOOST_AUTO_TEST_CASE(a_mask_holds_in_materialized_views_heirs_and_records) {
  server().sql(R"(CREATE TABLE logins AS SELECT 1 AS id, 'Xk3!vb9Qz' AS password;
                  CREATE MATERIALIZED VIEW kept_logins AS SELECT * FROM logins;
                  CREATE MATERIALIZED VIEW renamed_logins AS SELECT id, password AS p FROM logins;
                  CREATE TABLE past_logins AS SELECT id, logins AS old FROM logins;
                  CREATE TABLE elders (id int, word text);
                  CREATE TABLE heirs () INHERITS (elders);
                  INSERT INTO heirs VALUES (1, 'Xk3!vb9Qz'))");
  const Client client("[[files]]\nmatch = 'warehouse'\nmask = { hide = ['heirs.word'] }\n" +
                      server().connection());
  for (const std::string table : {"kept_logins", "renamed_logins", "past_logins", "elders"}) {
    const Json named = Json::object({{"table", table}});
    const Outcome preview = client.tool("preview_table", named);
    BOOST_TEST(says(preview, table == "renamed_logins" ? "may compute on" : R"("rows":[[1,)"),
               table);
    for (const Outcome& outcome :
         {preview, client.tool("profile_table", named), client.query("SELECT * FROM " + table)}) {
      BOOST_TEST(!says(outcome, "vb9Qz"), table);
    }
  }
  const Client narrow(server().connection("warehouse", R"(["elders", "kept_logins"])"));
  for (const std::string table : {"kept_logins", "elders"}) {
    BOOST_TEST(says(narrow.query("SELECT id FROM " + table, "duckdb"), "does not grant"), table);
  }
}

BOOST_AUTO_TEST_CASE(a_nan_fails_only_a_statement_that_returns_it) {
  server().sql("CREATE TABLE prices AS SELECT 1 AS id, CAST('NaN' AS numeric(10, 2)) AS price");
  const Client client(server().connection());
  BOOST_TEST(says(client.query("SELECT id FROM prices"), "[[1]]"));
  BOOST_TEST(
      says(client.query("SELECT price FROM prices", "duckdb"), "price has a value, such as NaN"));
}
