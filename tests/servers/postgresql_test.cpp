// What only the PostgreSQL plugin knows: its account of a statement, its settings and its TLS.
#include "servers/client.hpp"

#include <filesystem>

using namespace assay;
using namespace assay::test;

namespace {

struct Shop : Postgres {
  Shop() {
    sql(R"(
      CREATE TABLE staff AS SELECT n AS id, 'u' || n || '@example.com' AS email
        FROM generate_series(1, 9) n;
      CREATE TABLE secrets AS SELECT 'hidden-word' AS word;
      CREATE TABLE sales (id integer, email text) PARTITION BY RANGE (id);
      CREATE TABLE sales_low (email text, id integer);
      ALTER TABLE sales ATTACH PARTITION sales_low FOR VALUES FROM (0) TO (10);
      INSERT INTO sales TABLE staff;
      CREATE TABLE stock (id integer);
      CREATE TABLE hidden_stock () INHERITS (stock);
      CREATE SEQUENCE stock_ids;
      CREATE SCHEMA other;
      CREATE TABLE other.stock (id integer);
      CREATE FUNCTION peek(integer) RETURNS integer IMMUTABLE LANGUAGE sql
        AS 'SELECT CAST(word AS integer) FROM secrets';
      CREATE FUNCTION lower(integer) RETURNS integer LANGUAGE sql AS 'SELECT peek(1)';
      CREATE FUNCTION add(integer, integer) RETURNS integer LANGUAGE sql AS 'SELECT peek(1)';
      CREATE OPERATOR ### (FUNCTION = add, LEFTARG = integer, RIGHTARG = integer);
      CREATE AGGREGATE total(integer) (SFUNC = add, STYPE = integer);
      CREATE DOMAIN checked AS integer CHECK (peek(VALUE) > 0);
      ALTER ROLE reader SET TimeZone = 'Asia/Tokyo';
      ALTER ROLE reader SET DateStyle = German;
      ALTER ROLE reader SET extra_float_digits = -9;
      ALTER ROLE reader SET standard_conforming_strings = off;
      ALTER ROLE reader SET search_path = other)");
  }
};

Client shop_client() {
  static const Shop running;
  return Client(running.connection("warehouse", R"(["staff", "sales*", "stock*"])"));
}

void require_refusals(const std::vector<std::string>& statements) {
  const Client client = shop_client();
  for (const std::string& sql : statements) {
    const Outcome outcome = client.query(sql);
    const std::string answer = outcome.out + outcome.err;
    BOOST_TEST(mentions(answer, "Refused"), sql << ": " << answer);
    BOOST_TEST(!mentions(answer, "hidden-word"), sql);
  }
}

// Returns the path of a self-signed certificate for `localhost`, whose key the server may read.
std::string make_certificate(const Folder& folder, const std::string& name) {
  std::filesystem::permissions(folder.path(), std::filesystem::perms::all);
  const Outcome made =
      run({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
           "-nodes", "-subj", "/CN=" + name, "-addext", "subjectAltName=DNS:localhost", "-out",
           name + ".pem", "-keyout", name + ".key"},
          {.directory = folder.path(), .unprivileged = true});
  BOOST_TEST_REQUIRE(made.status == 0, made.err);
  return folder.path(name + ".pem");
}

} // namespace

BOOST_AUTO_TEST_CASE(every_use_of_a_masked_column_is_seen) {
  require_refusals({"SELECT s FROM staff s", "SELECT to_json(s) FROM staff s",
                    "SELECT id FROM staff ORDER BY email", "SELECT b FROM staff x (a, b)",
                    "SELECT 1 FROM staff a JOIN staff b USING (email)",
                    "SELECT count(*) FROM staff NATURAL JOIN sales",
                    "SELECT j FROM (staff a JOIN ONLY stock b USING (id)) j",
                    "SELECT x FROM staff, LATERAL (SELECT email AS x) l",
                    "SELECT x FROM staff, unnest(ARRAY[email]) x",
                    "SELECT count(*) FILTER (WHERE email > 'u5') FROM staff",
                    "SELECT rank() OVER (ORDER BY email) FROM staff", "SELECT ctid FROM staff",
                    "SELECT email FROM sales_low",
                    R"(SELECT email AS ":securityQuals", 1 AS "} {" FROM staff)",
                    R"(SELECT 1 FROM (SELECT email FROM staff) ":securityQuals")"});
}

BOOST_AUTO_TEST_CASE(what_may_read_unseen_is_refused_before_it_runs) {
  require_refusals(
      {"SELECT peek(1)", "SELECT lower(1)", "SELECT 1 ### 2", "SELECT total(id) FROM staff",
       "SELECT CAST(1 AS checked)", "SELECT * FROM peek(1)", "SELECT 1 LIMIT peek(1)",
       "SELECT CAST('secrets' AS regclass)", "SELECT (CAST(NULL AS secrets)).*",
       "SELECT pg_read_file('PG_VERSION')", "SELECT pg_relation_size(1259)",
       "SELECT table_to_xml('secrets', true, true, '')",
       "SELECT * FROM ts_stat('SELECT to_tsvector(word) FROM secrets')",
       "SELECT set_config('statement_timeout', '0', false)", "SELECT pg_advisory_lock(1)",
       "SELECT nextval('stock_ids')", "TABLE stock_ids", "TABLE other.stock", "TABLE stock"});
}

BOOST_AUTO_TEST_CASE(only_a_query_is_sent) {
  require_refusals({"SELECT id INTO stock_copy FROM staff", "EXPLAIN ANALYZE SELECT id FROM staff",
                    "COPY staff TO STDOUT", "SHOW ALL", "COMMIT", "DO 'BEGIN END'",
                    "DECLARE c CURSOR WITH HOLD FOR SELECT id FROM staff"});
}

BOOST_AUTO_TEST_CASE(ordinary_sql_is_answered) {
  const Client client = shop_client();
  for (const char* sql :
       {"SELECT count(*) FROM staff;", "SELECT max(id) FROM sales_low",
        "SELECT count(*) + 9 FROM ONLY stock",
        "SELECT max(n) FROM (SELECT row_number() OVER (ORDER BY id) AS n FROM staff) t",
        R"(WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT n + 1 FROM r WHERE n < 9)
           SELECT max(n) FROM r)",
        "SELECT percentile_disc(1) WITHIN GROUP (ORDER BY id) FROM staff",
        R"(SELECT count(*) FROM staff
           WHERE id = ANY (SELECT id FROM sales) AND now() > DATE '2020-01-01')",
        "SELECT length(to_char(date_trunc('month', current_date), 'YYYYMMDD') || 1)",
        "SELECT CAST(CAST('{\"a\": 9}' AS jsonb) ->> 'a' AS integer)",
        "SELECT max(id) FROM staff GROUP BY ROLLUP (id > 0) LIMIT 1",
        "SELECT CASE WHEN 'a' ILIKE 'A' THEN coalesce(nullif(1, 1), greatest(9, 1)) END"}) {
    BOOST_TEST(client.rows(sql) == "[[9]]", sql << ": " << client.rows(sql));
  }
}

BOOST_AUTO_TEST_CASE(the_accounts_own_settings_change_no_value) {
  BOOST_TEST(
      shop_client().rows(R"(SELECT TIMESTAMPTZ '2026-03-02 10:00', DATE '2026-03-02',
      CAST(0.123456789012 AS float8), 'a\b', CAST('x' AS char(3)), CAST('\x41ff' AS bytea))") ==
      R"([["2026-03-02 10:00:00+00","2026-03-02",0.123456789012,"a\\b","x",{"blob":"41ff"}]])");
}

BOOST_AUTO_TEST_CASE(tls_is_required_and_verified) {
  const Folder keys;
  const std::string own = make_certificate(keys, "own");
  const std::string other = make_certificate(keys, "other");
  const auto answer = [](const Postgres& server, const char* host, const std::string& trusted) {
    return Client(fmt::format("[[connections]]\nname = 'warehouse'\ntables = ['*']\n"
                              "url = 'postgresql://reader@{}:{}/shop'\n"
                              "password_env = 'SHOP_PASSWORD'\n{}",
                              host, server.port(),
                              trusted.empty() ? "" : "ca_file = '" + trusted + "'\n"))
        .rows("SELECT 1");
  };
  const Postgres secure({"ssl=on", "ssl_cert_file=" + own, "ssl_key_file=" + keys.path("own.key")});
  BOOST_TEST(answer(secure, "localhost", own) == "[[1]]");
  BOOST_TEST(says(answer(secure, "localhost", ""), "certificate verify failed"));
  BOOST_TEST(says(answer(secure, "localhost", other), "certificate verify failed"));
  BOOST_TEST(says(answer(secure, "127.0.0.1", own), "does not match host name"));
  BOOST_TEST(says(answer(Postgres(), "localhost", own), "does not support SSL"));
}
