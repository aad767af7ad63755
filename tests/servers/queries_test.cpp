#include "servers/client.hpp"

using namespace assay;
using namespace assay::test;

namespace {

struct Shop : Postgres {
  Shop() {
    sql(R"(
      CREATE TABLE orders (id integer PRIMARY KEY, region text NOT NULL, day date, total numeric(9, 2),
                           code uuid, part integer);
      INSERT INTO orders SELECT n, 'r' || n % 100, DATE '2026-01-01' + n % 200, n + 0.25,
        CAST(md5(CAST(n AS text)) AS uuid), nullif(n % 500, 0) FROM generate_series(1, 1000) n;
      CREATE TABLE order_parts AS SELECT n AS part, n * 2 AS weight FROM generate_series(1, 500) n;
      CREATE TABLE order_kinds (flag boolean, big bigint, loose numeric, ratio double precision,
                                zip text, at timestamptz, doc jsonb, list integer[]);
      INSERT INTO order_kinds VALUES
        (true, 9007199254740993, 1.200, 0.5, '2026-01-02', '2026-03-02 10:00+01', '{"a": 1}', '{1,2}'),
        (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
      CREATE TABLE secrets AS SELECT 'hidden-word' AS word;
      CREATE VIEW order_days AS SELECT id, day FROM orders;
      CREATE VIEW order_secrets AS SELECT word FROM secrets;
      CREATE FUNCTION peek() RETURNS text LANGUAGE sql AS 'SELECT word FROM secrets';
      CREATE VIEW order_peeks AS SELECT peek() AS word;
      GRANT ALL ON orders TO reader)");
  }
};

const Shop& shop() {
  static const Shop running;
  return running;
}

Client client_with(const std::string& settings = "") {
  return Client(settings + shop().connection("warehouse", R"(["order*"])"));
}

} // namespace

BOOST_AUTO_TEST_CASE(a_connection_is_listed_and_described_without_any_root) {
  const Client client = client_with();
  BOOST_TEST(client.tool("list_sources", Json::object()).json()["sources"].dump() ==
             R"([{"name":"warehouse","type":"postgresql"}])");
  const Outcome listed = client.tool("list_tables", Json::object());
  BOOST_TEST(says(listed, R"({"name":"orders","kind":"table","row_count":1000})"));
  BOOST_TEST(says(listed, R"("dialect":"postgresql")"));
  BOOST_TEST(!says(listed, R"("secrets")"));
  BOOST_TEST(says(client.tool("describe_source", Json::object()), "numeric(9,2)"));

  const Json table = client.tool("describe_table", Json::object({{"table", "ORDERS"}})).json();
  BOOST_TEST(table["columns"].items().at(0)["primary_key"].is_true());
  BOOST_TEST(table["columns"].items().at(1)["not_null"].is_true());
  BOOST_TEST(table["sample_rows"].items().size() == 5U);
  BOOST_TEST(
      client.tool("preview_table", Json::parse(R"({"source": "warehouse:order_days", "limit": 1})"))
          .json()["rows"]
          .dump() == R"([[1,"2026-01-02"]])");
  BOOST_TEST(
      says(client.tool("preview_table", Json::object({{"table", "secrets"}})), "no such table"));
  BOOST_TEST(
      says(client.tool("list_tables", Json::object({{"source", "postgresql://a@127.0.0.1/b"}})),
           "the sources are: warehouse"));
}

BOOST_AUTO_TEST_CASE(a_file_of_the_same_name_is_never_taken_for_the_connection) {
  const Client client = client_with();
  client.write("warehouse.csv", "a\n1\n");
  BOOST_TEST(says(client.tool("list_sources", Json::object(), {"--root", client.path()}),
                  "warehouse_csv"));
  client.write("warehouse/b.csv", "b\n2\n");
  BOOST_TEST(says(client.rows("SELECT 1"), "both a connection and a path"));
  BOOST_TEST(client.rows("SELECT b FROM warehouse", {"./warehouse"}) == "[[2]]");
  BOOST_TEST(client.rows("SELECT count(*) FROM orders", {"warehouse:"}) == "[[1000]]");
  BOOST_TEST(says(client.rows("SELECT 1", {"warehouse:", "--delimiter", ";"}), "not for a server"));
}

BOOST_AUTO_TEST_CASE(values_are_the_same_from_the_server_and_when_pulled) {
  const Client client = client_with();
  for (const char* dialect : {"server", "duckdb"}) {
    BOOST_TEST(
        client.rows("SELECT flag, big, ratio, zip, \"at\", doc, loose = 1.2 FROM order_kinds",
                    {"warehouse", "--dialect", dialect}) ==
        R"([[true,"9007199254740993",0.5,"2026-01-02","2026-03-02 09:00:00+00","{\"a\": 1}",true],)"
        "[null,null,null,null,null,null,null]]");
  }
  BOOST_TEST(client.rows("SELECT typeof(zip), sum(loose) = 1.2 FROM k GROUP BY 1",
                         {"k=warehouse:order_kinds"}) == R"([["VARCHAR",true]])");
  BOOST_TEST(client.rows("SELECT list ->> 1 FROM k WHERE flag",
                         {"k=warehouse:order_kinds", "--dialect", "duckdb"}) == R"([["2"]])");
}

BOOST_AUTO_TEST_CASE(an_open_end_is_later_than_any_date) {
  shop().sql(R"(CREATE TABLE order_terms (id int, ends date, "at" timestamp);
                  INSERT INTO order_terms VALUES (1, 'infinity', '-infinity'),
                    (2, '2024-01-01', '2024-01-01'), (3, '2025-01-01', 'infinity'))");
  const Client client = client_with();
  for (const char* dialect : {"server", "duckdb"}) {
    BOOST_TEST(
        client.rows(
            R"(SELECT ends, "at" FROM order_terms WHERE ends > DATE '2024-06-01' ORDER BY id)",
            {"warehouse", "--dialect", dialect}) ==
        R"([["infinity","-infinity"],["2025-01-01","infinity"]])");
  }
  BOOST_TEST(
      client.rows(
          "SELECT count(*) FROM order_terms JOIN ids USING (id) WHERE ends > DATE '2024-06-01'",
          {"warehouse", client.write("ids.csv", "id\n1\n2\n")}) == "[[1]]");
}

BOOST_AUTO_TEST_CASE(columns_that_differ_only_in_case_are_never_confused) {
  shop().sql(R"(CREATE TABLE order_cases AS SELECT 1 AS a, 2 AS "A")");
  const Client client = client_with();
  const std::string sql = R"(SELECT "A" FROM order_cases)";
  BOOST_TEST(client.rows(sql) == "[[2]]");
  BOOST_TEST(says(client.rows(sql, {"warehouse", "--dialect", "duckdb"}), "only in letter case"));
}

BOOST_AUTO_TEST_CASE(a_misspelled_schema_is_an_error) {
  const Client client(shop().connection("warehouse", R"(["*"])", "pubilc"));
  BOOST_TEST(says(client.command({"profile", "warehouse"}), "no schema pubilc"));
}

BOOST_AUTO_TEST_CASE(a_long_answer_says_that_it_is_cut_and_an_export_is_whole) {
  const Client client = client_with("limits.max_rows = 10\nlimits.server_rows = 10\n");
  const Json answer = client.query("SELECT id FROM orders").json();
  BOOST_TEST(answer["truncated"].is_true());
  BOOST_TEST(answer["dialect"] == Json("postgresql"));
  BOOST_TEST(
      client.command({"query", "SELECT id FROM orders", "warehouse", "--max-rows", "5"}).status ==
      3);
  const Outcome saved = client.tool("export_query", Json::parse(R"({"path": "all.parquet",
      "source": "warehouse", "sql": "SELECT id, total, day FROM orders"})"),
                                    {"--workdir", client.path()});
  BOOST_TEST(says(saved, R"("row_count":1000)"));
  BOOST_TEST(client.rows("SELECT sum(total), max(day) FROM t", {"t=all.parquet"}) ==
             R"([[500750.00,"2026-07-19"]])");
}

BOOST_AUTO_TEST_CASE(only_reading_of_granted_tables_is_allowed) {
  const Client client = client_with();
  for (const char* sql :
       {"DELETE FROM orders", "SELECT 1; DELETE FROM orders", "SELECT id FROM orders FOR UPDATE",
        "WITH gone AS (DELETE FROM orders RETURNING id) SELECT * FROM gone",
        "SELECT * FROM secrets", "SELECT (SELECT word FROM secrets) FROM orders", "SELECT peek()",
        "SELECT * FROM pg_stats", "SELECT query_to_xml('SELECT * FROM secrets', true, true, '')"}) {
    BOOST_TEST(says(client.rows(sql), "Refused"), sql);
  }
  for (const char* sql : {"SELECT * FROM order_secrets", "SELECT * FROM order_peeks"}) {
    for (const char* dialect : {"server", "duckdb", "sqlite"}) {
      BOOST_TEST(says(client.query(sql, dialect), "Refused"), sql << " in " << dialect);
    }
  }
  BOOST_TEST(shop().sql("SELECT count(*) FROM orders") == "1000");
  BOOST_TEST(client.rows("SELECT count(*) FROM order_days") == "[[1000]]");
}

BOOST_AUTO_TEST_CASE(a_join_pulls_only_the_rows_that_it_needs) {
  const Client client = client_with();
  const Client limited = client_with("limits.server_rows = 40\n");
  const std::string picks =
      client.write("picks.csv", "id,area,since,ref\n"
                                "7,r7,2026-01-08,8f14e45f-ceea-167a-5a36-dedd4bea2543\n500,it's,"
                                "2026-02-01,none\n2000,r0,,\n,,,x\n");
  Arguments copies{picks};
  for (const std::string table : {"orders", "order_parts"}) {
    copies.push_back(client.path(table + ".parquet"));
    client.command({"query", "SELECT * FROM " + table, "warehouse", "-o", copies.back()});
  }
  for (const std::string rest :
       {"picks JOIN orders o USING (id)", "warehouse.orders AS o, picks p WHERE p.id = o.id",
        "picks p LEFT JOIN orders o ON o.id = p.id AND o.total > 100",
        "picks p LEFT OUTER JOIN orders o ON o.id = p.id WHERE o.part IS NULL",
        "orders o INNER JOIN picks ON region = area", "picks JOIN orders o ON day = since",
        "picks JOIN orders o ON ref = code", "orders o CROSS JOIN picks WHERE o.id IN (1, 2, 3)",
        "order_parts w JOIN orders o ON w.part = o.part JOIN picks p ON p.id = o.id",
        "orders o LEFT JOIN picks p ON p.id = o.id WHERE o.id BETWEEN 5 AND 9"}) {
    const std::string sql = "SELECT count(*), sum(o.id) FROM ";
    const std::string local = rest.starts_with("warehouse.") ? rest.substr(10) : rest;
    const std::string expected = client.rows(sql + local, copies);
    BOOST_TEST(expected.starts_with("[["), expected);
    BOOST_TEST(limited.rows(sql + rest, {"warehouse", picks}) == expected, rest);
  }
  // Each of these needs every order.
  for (const std::string rest :
       {"orders o LEFT JOIN picks p ON p.id = o.id AND o.id < 9",
        "picks p RIGHT JOIN orders o USING (id)", "picks p FULL JOIN orders o USING (id)",
        "orders o ANTI JOIN picks USING (id)", "orders o JOIN picks p ON p.id = o.id OR o.id > 900",
        "orders o JOIN picks p ON p.id = o.id + 1",
        "orders o JOIN picks p ON p.id = o.id IS NOT TRUE",
        "orders o JOIN orders other ON o.part = other.part WHERE other.id = 7"}) {
    const std::string sql = "SELECT count(*), sum(o.id) FROM " + rest;
    BOOST_TEST(client.rows(sql, {"warehouse", picks}) == client.rows(sql, copies), rest);
    BOOST_TEST(
        says(limited.rows(sql, {"warehouse", picks}), "Refused: more than 40 rows of `orders`"));
  }
}

BOOST_AUTO_TEST_CASE(a_table_is_compared_by_key) {
  const Client client = client_with();
  client.command(
      {"query", "SELECT * FROM order_parts WHERE part < 500", "warehouse", "-o", "old.csv"});
  const Outcome outcome =
      client.command({"diff", "old.csv", "warehouse", "--table", "order_parts", "--key", "part"});
  BOOST_TEST(outcome.status == 1);
  BOOST_TEST(says(outcome, "1 row added, 0 removed, 0 changed, 499 unchanged"));
  BOOST_TEST(says(client.tool("compare_versions", Json::parse(R"({"left_path": "warehouse:orders",
      "right_path": "warehouse:order_days", "key": "id"})")),
                  R"("unchanged":1000)"));
  BOOST_TEST(says(client.command({"diff", "old.csv", "warehouse"}), "--key"));
  BOOST_TEST(
      says(client.command({"diff", "old.csv", "warehouse", "--key", "part"}), "name a table"));
}
