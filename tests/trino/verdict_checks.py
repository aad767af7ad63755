"""The same rows, in a table of Trino and in a CSV file, must get the same answers."""

import csv
import json
from typing import Any

from statements import rows_of, url_of
from support import AssayTest

NUMBERS = "FROM UNNEST(sequence(1, 500)) t (n)"
TABLES = {
    "customers": "SELECT n AS id FROM UNNEST(sequence(1, 40)) t (n)",
    "orders": f"""SELECT if(n = 300, 7, n) AS id, nullif(n * n % 47, 4) AS customer,
        CAST(n * n % 1009 / 10.0 - 6 AS decimal(8, 2)) AS price, sqrt(n % 400) AS score,
        CAST(n % 61 / 10.0 AS real) AS share, n % 3 = 0 AS paid,
        date_add('day', n * n % 200, DATE '2026-01-01') AS ordered,
        date_add('hour', n * 7, TIMESTAMP '2026-03-01 08:30:00') AS packed,
        ARRAY['new', 'new', 'new', 'sent', 'sent', 'lost', 'Übrig', NULL][1 + n % 8] AS status,
        format('%s-%s', if(n % 50 = 0, 'k', 'K'), 1000 + n % 90) AS sku {NUMBERS}""",
    "texts": f"""SELECT n AS id,
        ARRAY['1', '01', '1.0', '-5', '1e2', ' 7', 'x', '12345678901234567890123', NULL][1 + n % 9]
          AS figure,
        ARRAY['2026-02-28', '2026-02-29', '2024-02-29', '2026-2-3', '28/02/2026', NULL][1 + n % 6]
          AS day,
        ARRAY['2026-01-01T10:00:00Z', '2026-01-01T12:00:00+02:00', '2026-01-01T25:00:00Z']
          [1 + n % 3] AS moment,
        ARRAY['true', 'FALSE', '1', 'yes'][1 + n % 4] AS flag,
        ARRAY['a''b', 'a\\b', U&'a\\000Ab', U&'a.b\\000A', 'añb', 'ab', 'a😀b'][1 + n % 7] AS word
        {NUMBERS}""",
}
FIGURES = ("name", "type", "null_count", "distinct", "min", "max", "quantiles", "histogram")


def setUpModule() -> None:
    rows_of("CREATE SCHEMA same")
    for name, query in TABLES.items():
        rows_of(f"CREATE TABLE same.{name} AS {query}")
    rows_of(
        """CREATE TABLE same.kinds AS SELECT * FROM (VALUES
        (nan(), TIMESTAMP '2026-01-01 01:00:00 Europe/Berlin', JSON '{"a": 1}', X'00', CHAR 'x ',
         ARRAY[1], TIME '10:00:00', UUID '12151fd2-7586-11e9-8f9e-2a86e4085a59',
         CAST(ROW(1) AS ROW(a integer)), INTERVAL '1' DAY, TINYINT '127'),
        (1e300, NULL, NULL, NULL, CHAR 'x', NULL, NULL, NULL, NULL, NULL, TINYINT '127'))
        t (odd, seen, doc, raw, code, list, clock, ref, pair, span, small)"""
    )


def field(name: str, kind: str = "string", **constraints: object) -> dict[str, object]:
    return {"name": name, "type": kind, "constraints": constraints}


def as_written(cell: object) -> object:
    if isinstance(cell, str):
        # This client is sent milliseconds, whatever a timestamp's precision.
        return cell.replace(":00.000", ":00")
    return json.dumps(cell) if isinstance(cell, bool) else cell


class SameAsInAFile(AssayTest):
    def setUp(self) -> None:
        super().setUp()
        self.connect(url_of("memory/same"))
        for name in TABLES:
            self.write_copy(name)

    def write_copy(self, table: str) -> None:
        with (self.data / f"{table}.csv").open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(row[0] for row in rows_of(f"DESCRIBE same.{table}"))
            for row in rows_of(f"TABLE same.{table}"):
                writer.writerow(map(as_written, row))

    def result(self, *arguments: str) -> Any:
        outcome = self.assay(*arguments, "--format", "json")
        self.assertIn(outcome.returncode, (0, 1), outcome.stdout + outcome.stderr)
        return json.loads(outcome.stdout)

    def verdicts(self, subject: str) -> Any:
        contract = self.result("check", subject, "--schema", "s.json")["validation"]["contract"]
        checks = [(check["tests"], check["failing_rows"]) for check in contract["checks"]]
        return contract["valid"], contract["finding_counts"], checks

    def assert_same(self, table: str, valid: bool, *fields: object, **more: object) -> None:
        schema = {"fieldsMatch": "subset", "fields": fields} | more
        (self.data / "s.json").write_text(json.dumps(schema))
        expected = self.verdicts(f"{table}.csv")
        self.assertEqual(self.verdicts(f"lake:{table}"), expected)
        self.assertEqual(expected[0], valid)

    def test_typed_columns(self) -> None:
        self.assert_same("customers", True, field("id", "integer", minimum=1), primaryKey="id")
        self.assert_same(
            "orders",
            False,
            field("id", "integer", unique=True),
            field("customer", "integer", required=True, minimum=1, exclusiveMaximum=42),
            field("price", "number", exclusiveMinimum=0, maximum=90.1),
            field("share", "number", minimum=0.1, maximum=5.9),
            field("score", "number", enum=[0, 1, 2]),
            field("paid", "boolean", enum=[True]),
            field("ordered", "date", minimum="2026-02-01"),
            field("packed", "datetime", maximum="2026-06-01T00:00:00"),
            field("status", required=True, enum=["new", "sent", "Übrig"], maxLength=4),
            field("sku", pattern=r"K-\d{4}"),
        )

    def test_texts(self) -> None:
        self.assert_same(
            "texts",
            False,
            field("figure", "integer", minimum=0),
            field("day", "date", minimum="2025-01-01"),
            field("moment", "datetime"),
            field("flag", "boolean"),
            field("word", pattern="a.b", maxLength=3),
        )
        self.assert_same(
            "texts",
            False,
            field("figure", "number", unique=True),
            field("day", "date") | {"format": "%d/%m/%Y"},
            field("word", enum=["a'b", "a\\b", "añb"], pattern=r"(?=a)\w+"),
        )

    def test_keys(self) -> None:
        reference = {"fields": "customer", "reference": {"resource": "customers", "fields": "id"}}
        self.assert_same(
            "orders",
            False,
            field("customer", "integer"),
            field("sku"),
            primaryKey=["customer", "sku"],
            foreignKeys=[reference],
        )

    def test_a_profile(self) -> None:
        table, file = (self.result("profile", name) for name in ("lake:orders", "orders.csv"))
        self.assertEqual(table["row_count"], file["row_count"])
        for got, expected in zip(table["columns"], file["columns"], strict=True):
            with self.subTest(expected["name"]):
                self.assertEqual(*({key: c.get(key) for key in FIGURES} for c in (got, expected)))
                self.assertAlmostEqual(got.get("mean", 0), expected.get("mean", 0))

    def test_a_profile_takes_every_type(self) -> None:
        columns = {c["name"]: c for c in self.result("profile", "lake:kinds")["columns"]}
        self.assertEqual(columns["odd"]["max"], 1e300)
        self.assertEqual(columns["seen"]["min"], "2026-01-01 00:00:00Z")
        self.assertEqual(columns["code"]["distinct"], 1)
        self.assertEqual(columns["list"]["null_count"], 1)
        self.assertEqual(columns["small"]["mean"], 127)

    def test_a_baseline_finds_drift(self) -> None:
        rows_of("CREATE TABLE same.sales AS SELECT id, price FROM same.orders")
        self.connect(url_of("memory/same"), tables='["sales"]')
        self.output("baseline", "save", "lake", "--file", "b.json")
        verify = ("baseline", "verify", "lake", "--file", "b.json", "--drift")
        self.assertEqual(self.result(*verify)["summary"]["unchanged"], 1)
        rows_of("INSERT INTO same.sales SELECT id, price + 9000 FROM same.orders")
        self.assertIn("the mean of price", self.result(*verify)["changes"][0]["message"])
