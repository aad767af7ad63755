"""Statements on files, first and again, and the costs of starting one."""

import csv
from pathlib import Path
from typing import Any

from jobs import GROUP_BY, MAPPED, Job, Jobs, csv_rows, loaded_duckdb, peer, rounded
from measure import Contender, Run, serving

FIRST_ROWS = "SELECT * FROM {} LIMIT 10"
BY_KEY = "SELECT * FROM customers WHERE id = 4711"


def on_file(sql: str, file: str, answer: Any = csv_rows) -> Contender:
    return peer("duckdb", "-csv", "-nullvalue", "", "-c", sql.format(f"'{file}'"), answer=answer)


def keys(text: str) -> list[str]:
    """One column alone, as others may be masked."""
    return [row["order_id"] for row in csv.DictReader(text.splitlines())]


def countries(text: str) -> list[tuple[str, str]]:
    return [(row["id"], row["country"]) for row in csv.DictReader(text.splitlines())]


def query_jobs(jobs: Jobs) -> list[Job]:
    def query(sql: str, file: str, answer: Any = csv_rows) -> Run:
        statement = sql.format(Path(file).name.split(".")[0].removesuffix("-*"))
        return jobs.assay("query", statement, file, "--format", "csv", answer=answer)

    def group_again() -> tuple[float, Any]:
        with serving(*jobs.server) as session:
            sql = GROUP_BY.format("orders")
            seconds, result = session.typical_call(5, "run_query", source="orders.csv", sql=sql)
        return seconds, rounded(result["rows"])

    def first_preview() -> tuple[float, Any]:
        with serving(*jobs.server) as session:
            seconds, result = session.call("preview_table", source="orders.csv")
        return seconds, [str(row[result["columns"].index("order_id")]) for row in result["rows"]]

    loaded = loaded_duckdb(GROUP_BY.format("orders"), ["orders"])
    first_rows = [(on_file(FIRST_ROWS, "orders.csv", keys), 1)]
    by_key = query(BY_KEY, "large-shop.db", countries)
    sqlite = peer("sqlite3", *MAPPED, "-csv", "-header", "large-shop.db", BY_KEY, answer=countries)
    return [
        Job(
            "query orders.csv",
            query(GROUP_BY, "orders.csv"),
            [(on_file(GROUP_BY, "orders.csv"), 2)],
            200,
        ),
        Job(
            "query orders.csv again, over MCP",
            group_again,
            [(Contender("duckdb, loaded", loaded, ["duckdb"]), 2)],
            200,
        ),
        *(
            Job(f"query {file}", query(GROUP_BY, file), [(on_file(GROUP_BY, file), times)], 200)
            for file, times in [("months/orders-*.csv", 2), ("orders.csv.gz", 1.5)]
        ),
        Job("query orders.csv, ten rows", query(FIRST_ROWS, "orders.csv", keys), first_rows, 100),
        Job("preview_table orders.csv", first_preview, first_rows, 100),
        Job("query ten.csv", query(GROUP_BY, "ten.csv"), [(on_file(GROUP_BY, "ten.csv"), 1)], 64),
        Job("query large-shop.db by key", by_key, [(sqlite, 0)], 64, within_ms=20),
    ]
