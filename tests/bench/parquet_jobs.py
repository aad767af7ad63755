"""Reading and checking Parquet, and saving results."""

import re
import subprocess
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from jobs import GROUP_BY, Damage, Job, Jobs, csv_rows, overwrite_a_stretch, peer
from measure import Run, command
from query_jobs import on_file

FILE = "columns.parquet"
WRITE = (
    "import pyarrow.csv as c, pyarrow.parquet as p; "
    "rows = c.read_csv('orders.csv', parse_options=c.ParseOptions(newlines_in_values=True)); "
    f"p.write_table(rows, '{FILE}', row_group_size=122880, write_page_checksum=True)"
)
READ = f"import pyarrow.parquet as p; p.read_table('{FILE}', page_checksum_verification=True)"
EVERYTHING = "SELECT * FROM orders"
TOTALS = "SELECT count(*), sum(quantity), count(DISTINCT sku), max(order_date) FROM '{}'"
TO_XLSX = "import polars; polars.read_csv('orders.csv', n_rows=200000).write_excel('{}')"


def write_parquet() -> None:
    """By another program than the one under test, and with checksums to verify."""
    if not Path(FILE).exists():
        subprocess.run(["python3", "-c", WRITE], check=True)


def selective_query() -> str:
    """A hundredth of the rows, by a column that is in order."""
    with Path("ten.csv").open() as rows:
        header, first = next(rows), next(rows)
    least = int(csv_rows(header + first)[0][header.strip().split(",").index("order_id")]) + 500_000
    between = f"order_id BETWEEN {least} AND {least + 10_000}"
    return "SELECT count(*) n, sum(quantity) q FROM {} WHERE " + between


def parquet_jobs(jobs: Jobs) -> list[Job]:
    def on_parquet(job: Job) -> Job:
        job.needs, job.prepare = ["python:pyarrow"], write_parquet
        return job

    def query(name: str, sql: str) -> Job:
        ours = jobs.assay("query", sql.format("t"), f"t={FILE}", "--format", "csv", answer=csv_rows)
        return on_parquet(Job(name, ours, [(on_file(sql, FILE), 0.9)], memory_of_peer=True))

    def save(sql: str, file: Path, answer: Any) -> Run:
        return jobs.assay("query", sql, "orders.csv", "-o", file, "--overwrite", answer=answer)

    def totals(_: str) -> Any:
        return command("duckdb", "-csv", "-c", TOTALS.format(parquet), answer=csv_rows)()[1]

    def sheet_rows(_: str) -> int:
        with ZipFile(xlsx) as workbook:
            return len(re.findall(rb"<row\b", workbook.read("xl/worksheets/sheet1.xml")))

    parquet, xlsx = jobs.output / "saved.parquet", jobs.output / "saved.xlsx"
    copy = peer("duckdb", "-c", f"COPY (FROM 'orders.csv') TO '{parquet}'", answer=totals)
    needs = ["python:xlsxwriter", "python:polars"]
    xlsxwriter = peer("python3", "-c", TO_XLSX.format(xlsx), answer=sheet_rows, needs=needs)
    pyarrow = peer("python3", "-c", READ, needs=["python:pyarrow"])
    damage = Damage(FILE, overwrite_a_stretch)
    return [
        query("query Parquet", GROUP_BY),
        query("query Parquet, selective", selective_query()),
        on_parquet(Job("check Parquet", jobs.assay("check", FILE), [(pyarrow, 2)], 128, damage)),
        Job(
            "orders.csv to Parquet",
            save(EVERYTHING, parquet, totals),
            [(copy, 1.5)],
            300,
            needs=["duckdb"],
        ),
        Job(
            "orders.csv to XLSX, 200,000 rows",
            save(EVERYTHING + " LIMIT 200000", xlsx, sheet_rows),
            [(xlsxwriter, 4)],
            300,
        ),
    ]
