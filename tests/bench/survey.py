"""Times every command and tool through each interface, at each size. It has no peers."""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from hashlib import file_digest
from pathlib import Path
from typing import Any

from bench import PROGRAM, add_input_options, duration, inputs_folder, print_row
from jobs import GROUP_BY, PURCHASES, SMALL_CALL
from measure import Server, peak_memory, serving, serving_http

Start = Callable[..., AbstractContextManager[Server]]

FILTER = f"def filter_item(data):\n    return str({PURCHASES.format('data')})\n"
# So that the largest inputs are timed, and not cut short.
POLICY = "version = 1\n[limits]\ntimeout_ms = 300000\nquery_timeout_s = 300\n"
ORDERS = {"source": "orders.csv", "table": "orders"}


def commands(work: Path) -> dict[str, list[str]]:
    lines = [
        *(f"scan {folder}" for folder in ["tree", "shapes/deep", "shapes/tiny"]),
        *(f"scan tree --format {form}" for form in ["json", "html", "sarif", "junit"]),
        "scan tree --deep",
        "dups tree",
        "dups shapes/tiny",
        *(f"check {name}" for name in ["orders.csv", "events.json", "events.jsonl", "shop.db"]),
        *(f"check {name}" for name in ["catalog.xml", "archive.zip", "budget.xlsx", "config.yaml"]),
        "check shapes/ragged.csv",
        "check events.jsonl --schema event.schema.json",
        "check orders.csv --schema orders.table.json",
        "check orders.csv --schema WORK/orders.schema.json",
        *(f"check {name}" for name in ["repository", "orders.csv.gz", "WORK/columns.parquet"]),
        "split orders.csv --schema orders.table.json --good WORK/good.csv --bad WORK/bad.csv "
        "--overwrite",
        "diff orders.csv orders-next.csv",
        "diff orders.csv orders-next.csv --key order_id",
        "diff events.json events-next.json",
        *(f"privacy {name}" for name in ["orders.csv", "events.jsonl", "shop.db", "tree"]),
        "profile shapes/wide.csv",
        *(f"profile {name}" for name in ["orders.csv", "events.jsonl", "budget.xlsx", "shop.db"]),
        "profile orders.csv --format schema",
        "repair broken.json",
        "repair events.json --strategy json_schema --schema events.schema.json",
        "repair WORK/mended.json --write",
        "repair WORK/mended.json --undo",
        "filter WORK/filter.py events.json",
        "filter WORK/count.py orders.csv",
        "baseline save tree --file WORK/saved.json",
        "baseline verify tree --file WORK/baseline.json",
        "baseline verify tree --file WORK/baseline.json --drift",
        "plugins list",
        f"plugins check {PROGRAM.parents[1]}/lib/assay/plugins/gzip.so",
        "policy show",
        "policy check strict",
        "log verify",
    ]
    named = {line: line.replace("WORK", str(work)).split() for line in lines}
    for file in ["orders.csv", "orders.csv.gz", "months/orders-*.csv", f"{work}/columns.parquet"]:
        named[f"query {file}"] = ["query", GROUP_BY.format("t"), f"t={file}"]
    for file in ["saved.csv", "saved.jsonl", "saved.parquet", "saved.xlsx"]:
        output = ["-o", f"{work}/{file}", "--overwrite"]
        sql = "SELECT * FROM orders LIMIT 1000000"  # A sheet holds little more.
        named[f"query orders.csv -o {file}"] = ["query", sql, "orders.csv", *output]
    return named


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
        "compare_versions": {"left_path": "orders.csv", "right_path": "orders-next.csv"},
        "verify_baseline": {"path": "tree", "baseline_path": f"{work}/baseline.json"},
        "preview_repair": {"path": "broken.json"},
        "list_sources": {},
        **dict.fromkeys(["describe_source", "list_tables"], {"source": "orders.csv"}),
        **dict.fromkeys(
            ["describe_table", "preview_table", "profile_table", "table_stats"], ORDERS
        ),
        "run_query": {"source": "orders.csv", "sql": GROUP_BY.format("orders")},
        "export_query": {
            "source": "orders.csv",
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
    """Writes the scripts, schema, Parquet file, baseline and log that the jobs name."""
    (work / "count.py").write_text("def filter_item(data):\n    return str(len(data))\n")
    (work / "filter.py").write_text(FILTER)
    with (work / "orders.schema.json").open("w") as schema:
        subprocess.run([PROGRAM, "profile", "orders.csv", "--format", "schema"], stdout=schema)
    run_once("baseline", "save", "tree", "--file", f"{work}/baseline.json")
    run_once("query", "SELECT * FROM orders", "orders.csv", "-o", f"{work}/columns.parquet")
    run_once("call", "validate_json", json.dumps(SMALL_CALL))


def run_once(*words: str) -> float:
    started = time.perf_counter()
    done = subprocess.run([PROGRAM, *words], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    if done.returncode not in (0, 1, 3):  # These are verdicts.
        raise RuntimeError(done.stderr.decode())
    return time.perf_counter() - started


def grants(work: Path) -> list[str]:
    return ["--root", ".", "--workdir", str(work), "--root", str(work)]


def uncovered(work: Path) -> list[str]:
    """The commands and tools that the program has and this file lacks."""
    usage = subprocess.check_output([PROGRAM, "--help"], text=True)
    with serving(PROGRAM, "serve", *grants(work)) as server:
        offered = [tool["name"] for tool in server.request("tools/list")["tools"]]
    covered = {"serve", "call", *tools(work), *(words[0] for words in commands(work).values())}
    return sorted({*offered, *re.findall(r"^  ([a-z]+)\b.*  ", usage, re.MULTILINE)} - covered)


def timed(run: Callable[[], list[float]], rounds: int) -> list[str]:
    return [duration(statistics.median(column)) for column in zip(*[run() for _ in range(rounds)])]


def command_cells(words: list[str], rounds: int) -> list[str]:
    def alone(*flags: str) -> float:
        if words[-1] in ("--write", "--undo"):
            shutil.copy("broken.json", words[1])
        if words[-1] == "--undo":
            run_once(*words[:-1], "--write")
        return run_once(*words, *flags)

    memory = f"{peak_memory(alone) / 1e6:.0f} MB"
    if words[0] == "privacy":  # Without masks it has nothing to look for.
        return [memory, *timed(lambda: [alone()], rounds), *[""] * 5]
    return [memory, *timed(lambda: [alone(), alone("--no-mask")], rounds), *[""] * 4]


def tool_cells(name: str, work: Path, rounds: int) -> list[str]:
    arguments = tools(work)[name]

    def twice(start: Start) -> list[float]:
        with start(PROGRAM, "serve", *grants(work)) as server:
            return [server.call(name, **arguments(server))[0] for _ in range(2)]

    def alone(*flags: str) -> float:
        with serving(PROGRAM, "serve", *grants(work)) as server:
            given = arguments(server)
        return run_once("call", name, json.dumps(given), *grants(work), *flags)

    memory = f"{peak_memory(lambda: twice(serving)) / 1e6:.0f} MB"
    # A filter's id does not outlive its server.
    needs_server = name in ("run_filter", "convert_file")
    called = ["", ""] if needs_server else timed(lambda: [alone(), alone("--no-mask")], rounds)
    return [memory, *called, *timed(lambda: [*twice(serving), *twice(serving_http)], rounds)]


def survey(work: Path, pattern: str, rounds: int) -> bool:
    """Prints a table, and tells whether every job ran."""
    print("| Job | Memory | Command line | `--no-mask` | stdio | Again | HTTP | Again |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    jobs = {
        **{name: partial(command_cells, words) for name, words in commands(work).items()},
        **{name: partial(tool_cells, name, work) for name in tools(work)},
    }
    all_ran = True
    for name, cells in jobs.items():
        if re.search(pattern, name):
            short_name = re.sub(r"(WORK|(?<= )/\S*)/", "", name)
            try:
                print_row(short_name, *cells(rounds))
            except RuntimeError as error:
                print_row(short_name, f"FAILED: {' '.join(str(error).split())[:200]}")
                all_ran = False
    return all_ran


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev survey", description=__doc__)
    add_input_options(parser)
    parser.add_argument(
        "--scale", type=float, nargs="+", default=[0.001, 1, 10], help="1 makes files of 100 MB"
    )
    parser.add_argument("--rounds", type=int, default=1)
    args = parser.parse_args()
    is_whole = True
    for scale in args.scale:
        os.chdir(inputs_folder(args.data, args.seed, scale))
        with tempfile.TemporaryDirectory() as work, tempfile.TemporaryDirectory() as state:
            os.environ["XDG_STATE_HOME"] = state
            os.environ["ASSAY_POLICY"] = f"{state}/policy.toml"
            Path(state, "policy.toml").write_text(POLICY)
            prepare(Path(work))
            print(f"\nAt scale {scale:g}:\n")
            is_whole = survey(Path(work), args.pattern, args.rounds) and is_whole
            if names := uncovered(Path(work)):
                print(f"\nNot surveyed: {', '.join(names)}")
                is_whole = False
    return 0 if is_whole else 1


if __name__ == "__main__":
    sys.exit(main())
