"""Other statements and other shapes of input. They have peers, and no targets."""

from pathlib import Path

from jobs import GROUP_BY, Job, Jobs, csv_rows, distinct_counts, duckdb_profile, peer

STATEMENTS = {
    "one row": "SELECT sku, quantity FROM {0} WHERE order_id = (SELECT max(order_id) FROM {0})",
    "a sort": "SELECT order_id, unit_price FROM {0} ORDER BY 2 DESC, 1 LIMIT 10",
    "a search": "SELECT count(*) FROM {0} WHERE note LIKE '%東京%'",
    "statistics": "SELECT country, median(unit_price), stddev(unit_price), count(DISTINCT sku) "
    "FROM {0} GROUP BY 1 ORDER BY 1",
    "many groups": "SELECT customer_id, sum(quantity) FROM {0} GROUP BY 1 ORDER BY 1",
    "a join": "SELECT count(*), sum(b.quantity) FROM {0} a "
    "JOIN {0} b ON a.order_id = b.order_id + 1 WHERE a.status = 'paid'",
    "every row": "SELECT order_id, order_date, city, quantity, note FROM {0}",
}


def other_jobs(jobs: Jobs) -> list[Job]:
    def query(name: str, sql: str, file: str) -> Job:
        statement = sql.format(Path(file).stem)
        ours = jobs.assay("query", statement, file, "--format", "csv", answer=csv_rows)
        theirs = ["-csv", "-nullvalue", "", "-c", sql.format(f"'{file}'")]
        return Job(f"query {name}", ours, [(peer("duckdb", *theirs, answer=csv_rows), 0)])

    def table(file: str, sql: str) -> list[Job]:
        profile = jobs.assay("profile", file, "--format", "json", answer=distinct_counts)
        return [
            Job(f"check {file}", jobs.assay("check", file), [(peer("qsv", "validate", file), 0)]),
            Job(f"profile {file}", profile, [(duckdb_profile(file), 0)]),
            query(file, sql, file),
        ]

    one_object = "shapes/object.json"
    parse = peer("duckdb", "-c", f"SELECT content::JSON IS NULL FROM read_text('{one_object}')")
    return [
        *(query(f"orders.csv, {name}", sql, "orders.csv") for name, sql in STATEMENTS.items()),
        query(
            "events.jsonl", "SELECT type, sum(amount) FROM {} GROUP BY 1 ORDER BY 1", "events.jsonl"
        ),
        *table("shapes/quoted.csv", GROUP_BY),
        *table("shapes/greek.csv", GROUP_BY),
        *table("shapes/wide.csv", "SELECT count(DISTINCT c0), sum(c499) FROM {}"),
        Job(f"check {one_object}", jobs.assay("check", one_object), [(parse, 0)]),
    ]
