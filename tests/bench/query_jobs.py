"""Statements on files, first and again, and the costs of starting one."""

import csv
import gzip
import shutil
from contextlib import ExitStack
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from jobs import GROUP_BY, MAPPED, Job, Jobs, csv_rows, loaded_duckdb, peer, rounded
from measure import Contender, Run, command, serving

FIRST_ROWS = "SELECT * FROM {} LIMIT 10"
BY_KEY = "SELECT id, status FROM orders WHERE id = 4711"


def on_file(sql: str, file: str, answer: Any = csv_rows) -> Contender:
    return peer("duckdb", "-csv", "-nullvalue", "", "-c", sql.format(f"'{file}'"), answer=answer)


def keys(text: str) -> list[str]:
    """One column alone, as others may be masked."""
    return [row["order_id"] for row in csv.DictReader(text.splitlines())]


def pack_and_split_orders() -> None:
    """Write orders.csv again as one gzip file, and as twelve files, unless that is done."""
    orders, packed = Path("orders.csv"), Path("orders.csv.gz")
    if packed.exists() and packed.stat().st_mtime > orders.stat().st_mtime:
        return
    Path("months").mkdir(exist_ok=True)
    with ExitStack() as files:
        rows = csv.reader(files.enter_context(orders.open(newline="")))
        paths = [Path(f"months/orders-{month:02}.csv") for month in range(1, 13)]
        parts = [
            csv.writer(files.enter_context(path.open("w", newline="")), lineterminator="\n")
            for path in paths
        ]
        header = next(rows)
        for part in parts:
            part.writerow(header)
        for part, row in zip(cycle(parts), rows):
            part.writerow(row)
    with orders.open("rb") as plain, gzip.open(packed, "wb", compresslevel=6) as target:
        shutil.copyfileobj(plain, target)


def query_jobs(jobs: Jobs) -> list[Job]:
    def query(sql: str, file: str, answer: Any = csv_rows) -> Run:
        statement = sql.format(Path(file).name.split(".")[0].removesuffix("-*"))
        return jobs.assay("query", statement, file, "--format", "csv", answer=answer)

    def group_again() -> tuple[float, Any]:
        with serving(*jobs.server) as session:
            sql = GROUP_BY.format("orders")
            seconds, result = session.typical_call(5, "run_query", source="orders", sql=sql)
        return seconds, rounded(result["rows"])

    def first_preview() -> tuple[float, Any]:
        with serving(*jobs.server) as session:
            seconds, result = session.call("preview_table", source="orders")
        return seconds, [str(row[result["columns"].index("order_id")]) for row in result["rows"]]

    with Path("orders.csv").open() as orders:
        Path("ten.csv").write_text("".join(islice(orders, 11)))
    pack_and_split_orders()
    loaded = loaded_duckdb(GROUP_BY.format("orders"), ["orders"])
    first_rows = [(on_file(FIRST_ROWS, "orders.csv", keys), 1)]
    masked = ["--format", "csv", "--mask", "email"]
    by_key = command(jobs.program, "query", BY_KEY, "shop.db", *masked, answer=csv_rows)
    sqlite = peer("sqlite3", *MAPPED, "-csv", "-header", "shop.db", BY_KEY, answer=csv_rows)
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
        Job("query shop.db by key, masks on", by_key, [(sqlite, 0)], 64),
    ]
