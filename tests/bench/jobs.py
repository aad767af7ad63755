"""The jobs that are timed, with their peers and targets. They run in the inputs' folder."""

import csv
import json
import math
import re
import shutil
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from mmap import mmap
from pathlib import Path
from typing import Any

from measure import Contender, Run, command, serving

GROUP_BY = (
    "SELECT country, status, count(*) n, sum(quantity*unit_price) revenue FROM {} "
    "GROUP BY 1,2 ORDER BY 1,2"
)
SHOP_QUERY = (
    "SELECT status, count(*) n, sum(quantity*unit_price) revenue FROM orders o "
    "JOIN order_items i ON i.order_id = o.id GROUP BY 1 ORDER BY 1"
)
MAPPED = ["-readonly", "-mmap", "1000000000"]
BUDGET_QUERY = "SELECT department, count(*) n, sum(actual) actual FROM budget GROUP BY 1 ORDER BY 1"
PURCHASES = 'sum(e["amount"] for e in {} if e["type"] == "purchase")'
REPLICAS = 'sum(s["replicas"] for s in data["services"])'
SMALL_CALL = {
    "schema": {"properties": {"age": {"type": "integer", "minimum": 0}}, "required": ["age"]},
    "instance": {"name": "a", "age": -1},
}
SDK_SERVER = """
const { McpServer } = require("@modelcontextprotocol/sdk/server/mcp.js");
const { StdioServerTransport } = require("@modelcontextprotocol/sdk/server/stdio.js");
const { z } = require("zod"), Ajv = require("ajv"), ajv = new Ajv({ strict: false });
const server = new McpServer({ name: "peer", version: "1" });
server.registerTool("validate_json", { inputSchema: { schema: z.any(), instance: z.any() } }, (a) =>
  ({ content: [{ type: "text",
     text: JSON.stringify({ data: { valid: ajv.compile(a.schema)(a.instance) } }) }] }));
server.connect(new StdioServerTransport());
"""
AJV_LINES = """
const fs = require("fs"), Ajv = require("ajv");
const valid = new Ajv().compile(JSON.parse(fs.readFileSync("event.schema.json")));
const lines = fs.readFileSync("events.jsonl", "utf8").split("\\n");
process.exit(lines.every((line) => !line || valid(JSON.parse(line))) ? 0 : 1);
"""


def overwrite_a_stretch(content: mmap) -> None:
    begin, size = len(content) * 9 // 10, min(65536, len(content) // 20)
    content[begin : begin + size] = b"\xff" * size


def misname_a_key(content: mmap) -> None:
    begin = content.rfind(b'"timestamp"')
    content[begin : begin + 2] = b'"T'


@dataclass
class Damage:
    file: str
    apply: Callable[[mmap], None]


@dataclass
class Job:
    name: str
    ours: Run
    # Each with how many times faster than it Assay should be.
    peers: Sequence[tuple[Contender, float]]
    memory_mb: int | None = None
    # What every side must reject.
    damage: Damage | None = None
    # In place of a ratio: how much longer than the peer Assay may take.
    within_ms: int | None = None
    # In place of `memory_mb`: no more than the first peer takes.
    memory_of_peer: bool = False
    weighs_memory: bool = True
    # What the job itself needs, as a peer does, and what then makes its input.
    needs: Sequence[str] = ()
    prepare: Callable[[], None] = lambda: None

    def all_needs(self) -> list[str]:
        return [*self.needs, *(need for peer, _ in self.peers for need in peer.needs)]


class Sum(float):
    """Equal to one that differs in its last digits, as sums do with the order of adding."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, float) and math.isclose(self, other, rel_tol=1e-11)


def rounded(rows: Iterable[Iterable[Any]]) -> list[list[str | Sum]]:
    def cell(value: Any) -> str | Sum:
        try:
            return Sum(str(value))
        except ValueError:
            return str(value)

    return [[cell(value) for value in row] for row in rows]


def csv_rows(text: str) -> list[list[str | Sum]]:
    return rounded(list(csv.reader(text.splitlines()))[1:])


def number(text: str) -> str:
    value = float(text)
    return str(int(value)) if value.is_integer() else f"{value:.11g}"


def hashes(text: str) -> list[tuple[str, str]]:
    return sorted(re.findall(r"\b([0-9a-f]{12})[0-9a-f]* +\*?(tree/\S+)", text))


def peer(
    program: str, *words: str | Path, answer: Any = None, needs: Sequence[str] = ()
) -> Contender:
    """It is named after the first thing that it needs."""
    name = needs[0].rpartition(":")[2] if needs else program
    return Contender(name, command(program, *words, answer=answer), needs or [program])


def duckdb_profile(file: str) -> Contender:
    steps = [f"CREATE TABLE o AS FROM '{file}'"]
    for column in next(csv.reader(Path(file).open())):
        numeric = column in ("discount", "order_id", "unit_price", "customer_id", "quantity")
        steps.append(
            f"WITH g AS MATERIALIZED (SELECT {column} v, count(*) n FROM o GROUP BY 1) "
            'SELECT count(v) "distinct", sum(n) FILTER (v IS NULL), min(v), max(v), max_by(v,n,5), '
            f"max(n,5){', sum(v*n)/sum(n) FILTER (v IS NOT NULL)' if numeric else ''} FROM g"
        )
    return peer("duckdb", "-json", "-c", ";".join(steps), answer=distinct_counts)


def distinct_counts(text: str) -> list[str]:
    return re.findall(r'"distinct": ?(\d+)', text)


def loaded_duckdb(sql: str, tables: Sequence[str]) -> Run:
    """Only the query counts: the median of three more runs, by the shell's own timer."""
    loads = [f"CREATE TABLE {table} AS FROM '{table}.csv'" for table in tables]
    steps = [word for step in (*loads, ".timer on", *[sql] * 4) for word in ("-c", step)]

    def run() -> tuple[float, Any]:
        _, text = command("duckdb", "-csv", "-nullvalue", "", *steps, answer=str)()
        parts = re.split(r"Run Time \(s\): real (\S+).*\n", text)
        return statistics.median(map(float, parts[3::2])), csv_rows(parts[0])

    return run


def time_to_list(*server: str | Path) -> Run:
    def run() -> tuple[float, Any]:
        started = time.perf_counter()
        with serving(*server) as session:
            tools = session.request("tools/list")["tools"]
            seconds = time.perf_counter() - started
        return seconds, "validate_json" in [tool["name"] for tool in tools]

    return run


def small_validation(*server: str | Path) -> Run:
    def run() -> tuple[float, Any]:
        with serving(*server) as session:
            seconds, result = session.typical_call(300, "validate_json", **SMALL_CALL)
        return seconds, [result["data"]["valid"]]

    return run


class Jobs:
    def __init__(
        self, program: Path, masks: bool = True, output: Path = Path(), peers: Path = Path()
    ) -> None:
        """`output` is the folder for what the jobs write."""
        self.program, self.output, self.peers = program, output, peers
        self._flags = [] if masks else ["--no-mask"]
        self.server: list[str | Path] = [program, "serve", "--root", ".", *self._flags]

    def all(self) -> list[Job]:
        return [
            *self._folders(),
            *self._checks(),
            *self._tables(),
            *self._filters(),
            *self._calls(),
        ]

    def assay(self, *words: str | Path, answer: Any = None) -> Run:
        return command(self.program, *words, *self._flags, answer=answer)

    def script(self, name: str, expression: str) -> Path:
        path = self.output / name
        path.write_text(f"def filter_item(data):\n    return str({expression})\n")
        return path

    def _folders(self) -> list[Job]:
        def paths(text: str) -> list[str]:
            return sorted(re.findall(r"tree/\S+", text))

        def invalid(text: str) -> list[str]:
            return paths("".join(re.findall(r"^invalid .*\n", text, re.MULTILINE)))

        def groups(text: str) -> list[list[str]]:
            return sorted(filter(None, map(paths, text.split("\n\n"))))

        audit = peer("python3", Path(__file__).with_name("python_audit.py"), "tree", answer=paths)
        # Each process writes a file of its own, as their lines would mix in one pipe.
        hash_all = (
            "d=$(mktemp -d); export d; find tree -type f -print0 | xargs -0 -P2 -n1000 sh -c "
            """'openssl dgst -sha256 -r "$@" > $d/$$' sh; cat $d/*; rm -r $d"""
        )
        hashing = Contender(
            "openssl, hash only", command("sh", "-c", hash_all, answer=hashes), ["openssl"]
        )
        run_hooks = (
            "cd repository; for kind in json xml yaml toml; do "
            'git ls-files -z "*.$kind" | xargs -0 -P2 -n500 check-$kind || exit 1; done'
        )
        hooks = Contender("pre-commit-hooks", command("sh", "-c", run_hooks), ["check-json"])
        return [
            Job("check repository/", self.assay("check", "repository"), [(hooks, 20)], 64),
            Job("scan tree/", self.assay("scan", "tree", answer=invalid), [(audit, 5)], 200),
            Job(
                "scan tree/ against hashing",
                self.assay("scan", "tree", answer=hashes),
                [(hashing, 1 / 1.5)],
            ),
            Job(
                "dups tree/",
                self.assay("dups", "tree", answer=groups),
                [(peer("jdupes", "-rq", "tree", answer=groups), 2)],
                100,
            ),
        ]

    def _checks(self) -> list[Job]:
        def check(file: str, rival: Contender, target: float, memory_mb: int, *more: str) -> Job:
            name = " ".join(["check", file, *more[:1]])
            damage = Damage(file, misname_a_key if more else overwrite_a_stretch)
            ours = self.assay("check", file, *more)
            return Job(name, ours, [(rival, target)], memory_mb, damage)

        def duckdb(reader: str) -> Contender:
            return peer("duckdb", "-c", f"SELECT count(*) FROM {reader}")

        blaze = peer(
            "jsonschema-linux-x86_64",
            "validate",
            "--fast",
            "events.schema.json",
            "events.json",
            needs=["node:@sourcemeta/jsonschema"],
        )
        ajv = peer("node", "-e", AJV_LINES, needs=["node:ajv"])
        # It exits with 0 whatever it finds.
        quick_check = peer(
            "sqlite3", *MAPPED, "shop.db", "PRAGMA quick_check", answer="ok\n".__eq__
        )
        json5 = (
            'console.log(JSON.stringify(require("json5").parse('
            'require("fs").readFileSync("broken.json", "utf8"))))'
        )

        lenient = peer("node", "-e", json5, answer=json.loads, needs=["node:json5"])

        def repair() -> tuple[float, Any]:
            copy = Path(shutil.copy("broken.json", self.output / "repaired.json"))
            seconds, _ = self.assay("repair", copy, "--write")()
            Path(f"{copy}.datadoctor.bak").unlink()
            return seconds, json.loads(copy.read_bytes())

        return [
            check("orders.csv", peer("qsv", "validate", "orders.csv"), 6, 64),
            check("events.json", duckdb("read_json_objects('events.json',format='array')"), 4, 64),
            check("events.jsonl", duckdb("read_ndjson_objects('events.jsonl')"), 2, 64),
            check("catalog.xml", peer("xmlwf", "-n", "catalog.xml"), 4, 64),
            check("archive.zip", peer("7zz", "t", "archive.zip"), 5, 64),
            check("shop.db", quick_check, 0.9, 64),
            check("events.json", blaze, 6, 128, "--schema", "events.schema.json"),
            check("events.jsonl", ajv, 6, 128, "--schema", "event.schema.json"),
            # With a backup, both synced to the disk, which the peer does not do.
            Job("repair broken.json --write", repair, [(lenient, 10)], 64),
        ]

    def _tables(self) -> list[Job]:
        def query(sql: str, file: str) -> Run:
            return self.assay("query", sql, file, "--format", "csv", answer=csv_rows)

        sqlite = peer("sqlite3", *MAPPED, "-csv", "-header", "shop.db", SHOP_QUERY, answer=csv_rows)
        polars = (
            'import polars as pl; print(pl.read_excel("budget.xlsx").group_by("department")'
            '.agg(pl.len(), pl.col("actual").sum()).sort("department").write_csv(), end="")'
        )
        needs = ["python:polars", "python:fastexcel"]
        return [
            Job(
                "profile orders.csv",
                self.assay("profile", "orders.csv", "--format", "json", answer=distinct_counts),
                [(duckdb_profile("orders.csv"), 2.5)],
                250,
            ),
            Job("query shop.db", query(SHOP_QUERY, "shop.db"), [(sqlite, 0.9)], 128),
            Job(
                "query budget.xlsx",
                query(BUDGET_QUERY, "budget.xlsx"),
                [(peer("python3", "-c", polars, answer=csv_rows, needs=needs), 5)],
                150,
            ),
        ]

    def _filters(self) -> list[Job]:
        purchases = self.script("purchases.py", PURCHASES.format("data"))
        replicas = self.script("replicas.py", REPLICAS)

        def over_mcp(earlier_runs: int) -> Run:
            def run() -> tuple[float, Any]:
                with serving(*self.server) as session:
                    _, made = session.call("register_filter", code=purchases.read_text())
                    for _ in range(earlier_runs + 1):
                        seconds, result = session.call(
                            "run_filter", filter_id=made["filter_id"], file_path="events.json"
                        )
                return seconds, number(result["result_text"])

            return run

        tuned = (
            "import gc, os, orjson; gc.disable(); "
            "d = orjson.loads(open('events.json','rb').read()); "
            f"print({PURCHASES.format('d')}, flush=True); os._exit(0)"
        )
        yq = peer(
            "yq", ".services[].replicas as $n ireduce (0; . + $n)", "config.yaml", answer=number
        )
        return [
            Job(
                "filter events.json",
                self.assay("filter", purchases, "events.json", answer=number),
                [(peer("python3", "-c", tuned, answer=number, needs=["python:orjson"]), 1.2)],
                700,
            ),
            Job(
                "filter events.json again, over MCP",
                over_mcp(1),
                [(Contender("the first", over_mcp(0)), 4)],
            ),
            Job(
                "filter config.yaml",
                self.assay("filter", replicas, "config.yaml", answer=number),
                [(yq, 2)],
                150,
            ),
        ]

    def _calls(self) -> list[Job]:
        def sdk(run: Run) -> Contender:
            needs = ["node:@modelcontextprotocol/sdk", "node:ajv", "node:zod"]
            return Contender("TypeScript SDK", run, needs)

        rival = ("node", "-e", SDK_SERVER)
        return [
            Job(
                "start to tools/list",
                time_to_list(*self.server),
                [(sdk(time_to_list(*rival)), 25)],
                30,
            ),
            Job(
                "one validate_json, logged",
                small_validation(*self.server),
                [(sdk(small_validation(*rival)), 5)],
                30,
            ),
        ]
