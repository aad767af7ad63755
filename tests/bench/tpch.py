"""Runs the 22 queries of TPC-H on CSV files, and holds their answers and times to DuckDB's."""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from zipfile import ZipFile

from bench import BUILD, PROGRAM, compare, print_heading
from jobs import Job, Jobs, csv_rows, loaded_duckdb, peer, rounded
from measure import Contender, serving

TABLES = ("customer", "lineitem", "nation", "orders", "part", "partsupp", "region", "supplier")
LIBRARIES = BUILD / "trino/opt/trino-server/plugin/tpch"


def tables_folder(scale: float) -> Path:
    folder = BUILD / f"tpch-{scale:g}"
    if not (folder / ".finished").exists():
        folder.mkdir(exist_ok=True)
        source = Path(__file__).with_name("TpchTables.java")
        libraries = f"{LIBRARIES}/*"
        compiler = ["javac", "-Xlint:all", "-Werror", "-proc:none", "-cp", libraries]
        subprocess.run([*compiler, "-d", folder, source], check=True)
        subprocess.run(
            ["java", "-cp", f"{folder}:{libraries}", source.stem, folder, str(scale)], check=True
        )
        (folder / ".finished").touch()
    return folder


def statement(number: int) -> str:
    """As the generator's library has it, but that query 15's view becomes a WITH."""
    with ZipFile(next(LIBRARIES.glob("tpch-*.jar"))) as library:
        text = library.read(f"io/trino/tpch/queries/q{number}.sql").decode().partition("\n")[2]
    return re.sub(r"CREATE OR REPLACE VIEW (\w+) AS(.*?);", r"WITH \1 AS (\2)", text, flags=re.S)


def tables_in(sql: str) -> list[str]:
    return [table for table in TABLES if re.search(rf"\b{table}\b", sql)]


def fresh_command(jobs: Jobs, number: int) -> Job:
    sql = statement(number)
    files = [f"{table}.csv" for table in tables_in(sql)]
    views = "".join(f"CREATE VIEW {table} AS FROM '{table}.csv';" for table in tables_in(sql))
    ours = jobs.assay("query", sql, *files, "--format", "csv", answer=csv_rows)
    theirs = peer("duckdb", "-csv", "-nullvalue", "", "-c", views + sql, answer=csv_rows)
    return Job(f"query {number}", ours, [(theirs, 1)])


def again_over_mcp(policy: Path, number: int) -> Job:
    sql = statement(number)

    def ours() -> tuple[float, object]:
        with serving(PROGRAM, "serve", "--root", ".", "--no-mask", "--policy", policy) as session:
            seconds, result = session.typical_call(3, "run_query", sql=sql, sources=tables_in(sql))
        return seconds, rounded(result["rows"])

    theirs = Contender("duckdb, loaded", loaded_duckdb(sql, tables_in(sql)), ["duckdb"])
    return Job(f"query {number} again", ours, [(theirs, 0)])


def larger_than_memory(jobs: Jobs, policy: Path) -> Job:
    sql = "SELECT count(DISTINCT l_comment), sum(l_quantity) FROM {}"
    options = ["lineitem.csv", "--format", "csv", "--policy", str(policy)]
    ours = jobs.assay("query", sql.format("lineitem"), *options, answer=csv_rows)
    theirs = peer("duckdb", "-csv", "-c", sql.format("'lineitem.csv'"), answer=csv_rows)
    return Job("a file three times the worker's memory", ours, [(theirs, 0)])


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev tpch", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only the jobs whose name matches")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1, help="1 makes 1 GB")
    args = parser.parse_args()

    os.chdir(tables_folder(args.scale))
    peers = BUILD / "peers"
    os.environ["PATH"] = f"{peers}/bin:{os.environ['PATH']}"
    all_agreed = True
    with tempfile.TemporaryDirectory() as state:
        os.environ["XDG_STATE_HOME"] = state
        roomy, tight = Path(state, "roomy.toml"), Path(state, "tight.toml")
        roomy.write_text("[limits]\nmax_rows = 99999\nresult_bytes = 7000000\nquery_timeout_s = 99")
        third_mb = max(200, Path("lineitem.csv").stat().st_size // 3 >> 20)
        tight.write_text(f"[limits]\nworker_memory_mb = {third_mb}")
        jobs = Jobs(PROGRAM, masks=False)
        print_heading()
        for group in (
            [fresh_command(jobs, number) for number in range(1, 23)],
            [again_over_mcp(roomy, number) for number in range(1, 23)],
            [larger_than_memory(jobs, tight)],
        ):
            chosen = [job for job in group if re.search(args.pattern, job.name)]
            results = [compare(job, args.rounds, peers, set()) for job in chosen]
            all_agreed = all_agreed and all(result.agreed and result.ratios for result in results)
            if len(ratios := [ratio for result in results for ratio in result.ratios]) > 1:
                print(f"| Geometric mean | | | | {statistics.geometric_mean(ratios):.1f} | | |")
    return 0 if all_agreed else 1


if __name__ == "__main__":
    sys.exit(main())
