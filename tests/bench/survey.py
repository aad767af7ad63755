"""Times every command and tool through each interface, with masks off and on. It has no peers."""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from hashlib import file_digest
from pathlib import Path
from typing import Any

from bench import PROGRAM, add_input_options, duration, inputs_folder
from jobs import GROUP_BY, PURCHASES, SMALL_CALL, mask_flags
from measure import Server, serving, serving_http

Start = Callable[..., AbstractContextManager[Server]]

FILTER = f"def filter_item(data):\n    return str({PURCHASES.format('data')})\n"
# So that the largest inputs are timed, and not cut short.
POLICY = "version = 1\n[limits]\ntimeout_ms = 300000\nquery_timeout_s = 300\n"
ORDERS = {"source": "orders", "table": "orders"}


def commands(work: Path) -> dict[str, list[str]]:
    lines = [
        *(f"scan {folder}" for folder in ["tree", "shapes/deep", "shapes/tiny"]),
        *(f"scan tree --format {form}" for form in ["json", "html", "sarif", "junit"]),
        "dups tree",
        "dups shapes/tiny",
        *(f"check {name}" for name in ["orders.csv", "events.json", "events.jsonl", "shop.db"]),
        *(f"check {name}" for name in ["catalog.xml", "archive.zip", "budget.xlsx", "config.yaml"]),
        "check shapes/ragged.csv",
        "check events.jsonl --schema event.schema.json",
        "check orders.csv --schema WORK/orders.schema.json",
        "diff orders.csv WORK/orders.csv",
        "diff events.json WORK/events.json",
        *(f"profile {name}" for name in ["orders.csv", "events.jsonl", "budget.xlsx", "shop.db"]),
        "profile orders.csv --format schema",
        "repair broken.json",
        "repair events.json --strategy json_schema --schema events.schema.json",
        "repair WORK/mended.json --write",
        "repair WORK/mended.json --undo",
        "filter WORK/filter.py events.json",
        "baseline save tree --file WORK/saved.json",
        "baseline verify tree --file WORK/baseline.json",
        "plugins list",
        f"plugins check {PROGRAM.parents[1]}/lib/assay/plugins/gzip.so",
        "policy show",
        "policy check strict",
        "log verify",
    ]
    named = {line: line.replace("WORK", str(work)).split() for line in lines}
    return named | {"query orders.csv": ["query", GROUP_BY.format("orders"), "orders.csv"]}


def tools(work: Path) -> dict[str, Callable[[Server], dict[str, Any]]]:
    """Each gives its tool's arguments, after any step that must come first."""

    def registered(server: Server) -> dict[str, Any]:
        return {"filter_id": server.call("register_filter", code=FILTER)[1]["filter_id"]}

    def to_repair(_: Server) -> dict[str, Any]:
        path = shutil.copy("broken.json", work)
        with open(path, "rb") as file:
            digest = file_digest(file, "sha256").hexdigest()
        return {"path": path, "strategy": "json_syntax", "confirm": True, "expected_sha256": digest}

    def converted(server: Server) -> dict[str, Any]:
        paths = {"source_file_path": "events.json", "destination_file_path": f"{work}/sum.txt"}
        return registered(server) | paths | {"overwrite": True}

    def fixed(arguments: dict[str, Any]) -> Callable[[Server], dict[str, Any]]:
        return lambda _: arguments

    plain: dict[str, dict[str, Any]] = {
        **dict.fromkeys(["scan_data", "generate_report", "find_duplicates"], {"path": "tree"}),
        **dict.fromkeys(
            ["inspect_file", "detect_corruption", "diagnose_errors", "verify_integrity"],
            {"path": "events.json"},
        ),
        "compare_versions": {"left_path": "orders.csv", "right_path": f"{work}/orders.csv"},
        "verify_baseline": {"path": "tree", "baseline_path": f"{work}/baseline.json"},
        "preview_repair": {"path": "broken.json"},
        "list_sources": {},
        **dict.fromkeys(["describe_source", "list_tables"], {"source": "orders"}),
        **dict.fromkeys(
            ["describe_table", "preview_table", "profile_table", "table_stats"], ORDERS
        ),
        "run_query": {"source": "orders", "sql": GROUP_BY.format("orders")},
        "export_query": {
            "source": "orders",
            "sql": "SELECT * FROM orders",
            "path": f"{work}/orders.parquet",
            "overwrite": True,
        },
        "profile_dataset": {"path": "orders.csv"},
        "validate_json": SMALL_CALL,
        "explain_validation": {"errors": [{"keyword": "minimum", "params": {"limit": 0}}]},
        "repair_json": {"schema": SMALL_CALL["schema"], "instance_or_text": "{age: '7',}"},
        "register_filter": {"code": FILTER},
    }
    return {name: fixed(arguments) for name, arguments in plain.items()} | {
        "repair_data": to_repair,
        "run_filter": lambda server: registered(server) | {"file_path": "events.json"},
        "convert_file": converted,
    }


def prepare(work: Path) -> None:
    """Writes the second versions, schema, baseline and log that the jobs name."""
    for name, word, other in [("orders.csv", b"paid", b"lost"), ("events.json", b"view", b"look")]:
        with open(shutil.copy(name, work), "r+b") as copy:
            start = copy.read(65536)
            copy.seek(0)
            copy.write(start.replace(word, other))
    (work / "filter.py").write_text(FILTER)
    with (work / "orders.schema.json").open("w") as schema:
        subprocess.run([PROGRAM, "profile", "orders.csv", "--format", "schema"], stdout=schema)
    saving = ["baseline", "save", "tree", "--file", str(work / "baseline.json")]
    subprocess.run([PROGRAM, *saving], capture_output=True)
    run_once("call", "validate_json", json.dumps(SMALL_CALL))


def run_once(*words: str) -> float:
    started = time.perf_counter()
    done = subprocess.run([PROGRAM, *words], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    if done.returncode not in (0, 1):
        raise RuntimeError(done.stderr.decode())
    return time.perf_counter() - started


def rows(work: Path, pattern: str) -> Iterator[tuple[str, Callable[[], list[float | None]]]]:
    """Each job's name, and what times it once for each column."""
    grants = ["--root", ".", "--workdir", str(work), "--root", str(work)]

    def command(words: list[str]) -> list[float | None]:
        def alone(masks: bool) -> float:
            if words[-1] in ("--write", "--undo"):
                shutil.copy("broken.json", words[1])
            if words[-1] == "--undo":
                run_once(*words[:-1], "--write")
            return run_once(*words, *mask_flags(masks, words))

        return [alone(False), alone(True), *[None] * 5]

    def tool(name: str, arguments: Callable[[Server], dict[str, Any]]) -> list[float | None]:
        def twice(start: Start, masks: bool = False) -> list[float | None]:
            with start(PROGRAM, "serve", *grants, *mask_flags(masks)) as server:
                return [server.call(name, **arguments(server))[0] for _ in range(2)]

        def alone(masks: bool) -> float | None:
            with serving(PROGRAM, "serve", *grants) as server:
                given = arguments(server)
            if "filter_id" in given:  # It does not outlive its server.
                return None
            return run_once("call", name, json.dumps(given), *grants, *mask_flags(masks))

        return [
            alone(False),
            alone(True),
            *twice(serving),
            twice(serving, True)[0],
            *twice(serving_http),
        ]

    for name, words in commands(work).items():
        if re.search(pattern, name):
            yield re.sub(r"(WORK|/\S*)/", "", name), lambda: command(words)
    for name, arguments in tools(work).items():
        if re.search(pattern, name):
            yield name, lambda: tool(name, arguments)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev survey", description=__doc__)
    add_input_options(parser)
    args = parser.parse_args()
    os.chdir(inputs_folder(args))
    print("| Job | Command line | With masks | stdio | Again | With masks | HTTP | Again |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as work, tempfile.TemporaryDirectory() as state:
        os.environ["XDG_STATE_HOME"] = state
        os.environ["ASSAY_POLICY"] = f"{state}/policy.toml"
        Path(state, "policy.toml").write_text(POLICY)
        prepare(Path(work))
        for name, time_once in rows(Path(work), args.pattern):
            try:
                columns = zip(*[time_once() for _ in range(args.rounds)])
                cells = [duration(statistics.median(c)) if c[0] else "" for c in columns]
            except RuntimeError as error:
                cells = [f"FAILED: {' '.join(str(error).split())[:200]}"]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
