"""Reading and checking Parquet, and saving results."""

from pathlib import Path

from jobs import GROUP_BY, Damage, Job, Jobs, csv_rows, overwrite_a_stretch, peer
from measure import Contender, Run, command
from query_jobs import on_file

FILE = "columns.parquet"
EVERYTHING = "SELECT * FROM orders"
SELECTIVE = "SELECT count(*) n, sum(quantity) q FROM {} WHERE order_id BETWEEN 500000 AND 510000"
READ = f"import pyarrow.parquet as p; p.read_table('{FILE}', page_checksum_verification=True)"
TO_XLSX = "import polars; polars.read_csv('orders.csv').head(200000).write_excel('theirs.xlsx')"


def parquet_jobs(jobs: Jobs) -> list[Job]:
    def query(name: str, sql: str) -> Job:
        words = ["query", sql.format("t"), f"t={FILE}", "--format", "csv"]
        return Job(name, jobs.assay(*words, answer=csv_rows), [(on_file(sql, FILE), 0.9)])

    def save(sql: str, file: str) -> Run:
        return jobs.assay("query", sql, "orders.csv", "-o", file, "--overwrite")

    def python(code: str, module: str) -> Contender:
        return peer("python3", "-c", code, needs=f"python:{module}")

    if not Path(FILE).exists():
        command(jobs.program, "query", EVERYTHING, "orders.csv", "-o", FILE)()
    copy = peer("duckdb", "-c", "COPY (FROM 'orders.csv') TO 'theirs.parquet'")
    return [
        query("query Parquet", GROUP_BY),
        query("query Parquet, selective", SELECTIVE),
        Job(
            "check Parquet",
            jobs.assay("check", FILE),
            [(python(READ, "pyarrow"), 2)],
            128,
            Damage(FILE, overwrite_a_stretch),
        ),
        Job("orders.csv to Parquet", save(EVERYTHING, "ours.parquet"), [(copy, 1.5)], 300),
        Job(
            "orders.csv to XLSX, 200,000 rows",
            save(EVERYTHING + " LIMIT 200000", "ours.xlsx"),
            [(python(TO_XLSX, "xlsxwriter"), 4)],
            300,
        ),
    ]
