"""Tools, commands, the guard and cancellation, on the cluster of `./dev trino`."""

import json
import os
import signal
import subprocess
from pathlib import Path
from typing import Any

from statements import rows_of, url_of
from support import AssayTest

SETUP = """
CREATE SCHEMA shop;
CREATE TABLE shop.orders AS SELECT orderkey AS id, orderstatus AS status, orderdate AS day,
  CAST(totalprice AS decimal(12, 2)) AS total FROM tpch.tiny.orders;
CREATE TABLE shop.order_staff AS SELECT nationkey AS id, format('u%s@example.com', nationkey) email
  FROM tpch.tiny.nation;
CREATE TABLE shop.order_docs AS SELECT 1 AS id, CAST(ROW('hidden-word', 2) AS
  ROW(password varchar, size integer)) AS doc, TIMESTAMP '2026-10-25 02:30:00 +01:00'
  AT TIME ZONE 'Europe/Berlin' AS seen;
CREATE TABLE shop.secrets AS SELECT 'hidden-word' AS word;
CREATE VIEW shop.constants AS SELECT 'hidden-word' AS word;
CREATE VIEW shop.order_days AS SELECT id, day FROM shop.orders;
CREATE VIEW shop.order_secrets AS SELECT word FROM shop.secrets;
CREATE VIEW shop.order_nations AS SELECT name FROM tpch.tiny.nation;
CREATE VIEW shop.order_steps AS SELECT * FROM TABLE(sequence(1, 3))
"""

# Each expression, and the value that Assay gives for it.
VALUES: dict[str, object] = {
    "true": True,
    "TINYINT '-128'": -128,
    "BIGINT '9007199254740993'": "9007199254740993",
    "REAL '1.5'": 1.5,
    "DOUBLE '1e300'": 1e300,
    "DECIMAL '-12.50'": -12.5,
    "CAST('x' AS char(3))": "x",
    "U&'a\\+01F600''\"'": "a\U0001f600'\"",
    "X'41FF'": {"blob": "41ff"},
    "DATE '0001-01-01'": "0001-01-01",
    "TIME '01:02:03.123456'": "01:02:03.123456",
    "TIMESTAMP '2026-03-02 10:00:00.123456789'": "2026-03-02 10:00:00.123456789",
    "TIMESTAMP '2026-03-02 10:00:00 +01:30'": "2026-03-02 08:30:00+00",
    "INTERVAL '2' DAY": "2 00:00:00.000",
    "IPADDRESS '::1'": "::1",
    "NULL": None,
    "JSON '{\"a\": 1}'": '{"a":1}',
    "MAP(ARRAY[1], ARRAY[ARRAY[1.50, NULL]])": '{"1":[1.50,null]}',
    "CAST(ROW(nan(), X'41') AS ROW(a double, \"b c\" varbinary))": '{"a":"NaN","b c":"A"}',
    "ROW(1, 'x')": '[1,"x"]',
}

LONG_QUERY = "SELECT sum(quantity) FROM lineitem"


def setUpModule() -> None:
    for sql in SETUP.split(";"):
        rows_of(sql)


def fate_of(marker: str) -> list[list[Any]]:
    return rows_of(
        "SELECT state, error_code FROM system.runtime.queries "
        f"WHERE source = 'assay' AND query = '{LONG_QUERY} {marker}'"
    )


class ShopTest(AssayTest):
    def setUp(self) -> None:
        super().setUp()
        self.connect_to("memory/shop", '["order*"]')

    def connect_to(self, schema: str, tables: str = '["*"]', limits: str = "") -> None:
        patient = "tls = false\n[limits]\nquery_timeout_s = 300\ntimeout_ms = 300000\n"
        self.connect(url_of(schema), patient + limits, tables)

    def rows(self, sql: str, *more: str) -> Any:
        return json.loads(self.output("query", sql, "lake", *more, "--format", "json"))["rows"]


class Tools(ShopTest):
    def test_tables_are_listed_described_and_previewed(self) -> None:
        self.connect_to("memory/shop", '["orders", "order_days"]')
        self.assertEqual(self.call("list_sources")["sources"], [{"name": "lake", "type": "trino"}])
        tables = {table["name"]: table for table in self.call("list_tables")["tables"]}
        self.assertEqual(
            {name: table["kind"] for name, table in tables.items()},
            {"order_days": "view", "orders": "table"},
        )
        self.assertIn("decimal(12, 2)", json.dumps(self.call("describe_source")))
        self.assertEqual(len(self.call("describe_table", table="orders")["sample_rows"]), 5)
        self.assertEqual(len(self.call("preview_table", table="order_days", limit=3)["rows"]), 3)

    def test_a_query_has_the_same_answer_on_the_server_and_when_pulled(self) -> None:
        sql = "SELECT status, count(*), max(day) FROM orders WHERE id > 99 GROUP BY 1 ORDER BY 1"
        expected = rows_of(sql.replace("orders", "shop.orders"))
        self.assertEqual(self.call("run_query", sql=sql + "; -- done")["rows"], expected)
        self.assertEqual(self.rows(sql, "--dialect", "duckdb"), expected)

    def test_values_of_every_type(self) -> None:
        row = self.rows("SELECT " + ", ".join(VALUES))[0]
        self.assertEqual(dict(zip(VALUES, row)), VALUES)

    def test_a_time_in_a_region_is_never_guessed(self) -> None:
        sql = "SELECT seen FROM order_docs"
        self.assert_fails(self.assay("query", sql, "lake"), "AT TIME ZONE 'UTC'")
        self.assertEqual(self.rows(sql, "--dialect", "duckdb"), [["2026-10-25 01:30:00+00"]])

    def test_an_export_of_many_pages_is_whole(self) -> None:
        self.connect_to("tpch/tiny")
        self.output("query", "SELECT * FROM lineitem", "lake", "-o", "all.parquet")
        sql = "SELECT count(*), sum(orderkey), max(comment), min(shipdate) FROM "
        copied = self.output("query", sql + "t", "t=all.parquet", "--format", "json")
        self.assertEqual(json.loads(copied)["rows"], rows_of(sql + "tpch.tiny.lineitem"))

    def test_a_join_with_a_file_pulls_only_what_it_needs(self) -> None:
        self.connect_to("memory/shop", '["orders"]', "server_rows = 10")
        (self.data / "picks.csv").write_text("id\n1\n7\n8\n")
        sql = "SELECT id FROM picks JOIN orders USING (id) ORDER BY 1"
        self.assertEqual(self.rows(sql, "picks.csv"), [[1], [7]])

    def test_a_table_is_compared_by_key(self) -> None:
        self.output("query", "SELECT * FROM orders WHERE id > 1", "lake", "-o", "old.csv")
        outcome = self.assay("diff", "old.csv", "lake:orders", "--key", "id")
        self.assertIn("1 row added, 0 removed, 0 changed", outcome.stdout, outcome.stderr)

    def test_personal_data_is_found_and_masked(self) -> None:
        self.connect_to("memory/shop", '["order_staff", "order_docs"]')
        self.assertIn("email", self.output("privacy", "lake"))
        shown = json.dumps(
            [self.call("preview_table", table=table) for table in ("order_staff", "order_docs")]
        )
        self.assertIn("size", shown)
        self.assertNotIn("example.com", shown)
        self.assertNotIn("hidden-word", shown)

    def test_mistakes_are_told_in_the_servers_words(self) -> None:
        self.assert_fails(self.assay("query", "SELECT\n nope FROM orders", "lake"), "line 2:2:")
        self.connect_to("memory/nowhere")
        self.assert_fails(self.assay("profile", "lake"), "'nowhere' does not exist")


class Guard(ShopTest):
    def assert_refused(self, sql: str) -> None:
        with self.subTest(sql):
            outcome = self.assay("query", sql, "lake", "--mask", "email")
            self.assert_fails(outcome, "Refused")
            self.assertEqual(outcome.stdout, "")

    def test_nothing_is_written(self) -> None:
        for sql in (
            "INSERT INTO orders SELECT * FROM orders",
            "CREATE TABLE order_copy AS TABLE orders",
            "EXPLAIN ANALYZE INSERT INTO orders TABLE orders",
            "SELECT 1; DROP TABLE orders",
            "SET SESSION query_max_run_time = '1d'",
        ):
            self.assert_refused(sql)
        self.assertEqual(rows_of("SELECT count(*) FROM shop.orders"), [[15000]])

    def test_only_granted_tables_are_read(self) -> None:
        for sql in (
            "TABLE secrets",
            "TABLE constants",
            "SELECT (SELECT word FROM secrets) FROM orders",
            "WITH orders AS (TABLE secrets) TABLE orders",
            "TABLE order_secrets",
            "TABLE order_nations",
            "TABLE order_steps",
            "SELECT count(*) FROM tpch.tiny.orders",
            "TABLE information_schema.tables",
            "SELECT query FROM system.runtime.queries",
            "SHOW STATS FOR order_staff",
            "SELECT * FROM TABLE(exclude_columns(TABLE(order_staff), DESCRIPTOR(id)))",
            "WITH FUNCTION f() RETURNS integer RETURN 1 SELECT f()",
        ):
            self.assert_refused(sql)
        self.assertEqual(self.rows("SELECT count(*) FROM memory.shop.order_days"), [[15000]])

    def test_a_statement_cannot_close_the_brackets_that_it_is_analysed_in(self) -> None:
        sql = "SELECT 1) UNION ALL SELECT CAST(word AS integer) FROM secrets UNION ALL (SELECT 1"
        self.assert_fails(self.assay("query", sql, "lake"), "mismatched input ')'")

    def test_any_use_of_a_masked_column_is_seen(self) -> None:
        for rest in (
            "ORDER BY email",
            "x (id, other) WHERE other > 'a'",
            "JOIN order_staff b USING (email)",
            "CROSS JOIN UNNEST(split(email, '@'))",
            "WHERE EXISTS (SELECT 1 WHERE email > 'a')",
            "WHERE any_match(ARRAY[1], x -> email > 'a')",
            "WINDOW w AS (ORDER BY email)",
            "MATCH_RECOGNIZE (MEASURES count(*) AS n PATTERN (a) DEFINE a AS a.email > 'a')",
        ):
            self.assert_refused("SELECT 1 FROM order_staff " + rest)
        self.assertEqual(self.rows("SELECT max(id) FROM order_staff", "--mask", "email"), [[24]])

    def test_twins_give_the_same_output(self) -> None:
        program = Path(os.environ["ASSAY"]).parents[1] / "tests/trino.twins"
        subprocess.run([program], cwd=Path(__file__).parents[2], check=True)


class Stopping(ShopTest):
    def test_an_interrupt_stops_the_query_on_the_server(self) -> None:
        self.connect_to("tpch/sf1000")
        with self.start("query", f"{LONG_QUERY} stopped", "lake") as process:
            self.wait_until(lambda: fate_of("stopped") == [["RUNNING", None]])
            process.send_signal(signal.SIGINT)
            process.communicate()
        self.wait_until(lambda: fate_of("stopped") != [["RUNNING", None]])
        self.assertEqual(fate_of("stopped"), [["FAILED", "USER_CANCELED"]])

    def test_the_server_keeps_the_time_limit(self) -> None:
        self.connect_to("tpch/sf1000", limits="server_timeout_s = 10")
        outcome = self.assay("query", f"{LONG_QUERY} slow", "lake")
        self.assert_fails(outcome, "the server stopped it")
        self.assertEqual(fate_of("slow"), [["FAILED", "EXCEEDED_TIME_LIMIT"]])
