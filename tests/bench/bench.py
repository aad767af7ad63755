"""Times Assay and each installed peer alternately, and checks that their answers agree."""

import argparse
import mmap
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

from contract_jobs import contract_jobs
from jobs import Damage, Job, Jobs
from measure import Run, peak_memory
from other_jobs import other_jobs
from parquet_jobs import parquet_jobs
from query_jobs import query_jobs

BUILD = Path(__file__).resolve().parents[2] / "build"
PROGRAM = BUILD / "bin/assay"
HOW_TO_INSTALL = """
  sudo apt install jdupes expat sqlite3 openssl
  micromamba create -p {0} -c conda-forge python=3.11 duckdb-cli qsv 7zip go-yq \\
    orjson polars fastexcel pyarrow pandera frictionless xlsxwriter
  {0}/bin/python -m pip install pre-commit-hooks
  npm install --prefix {0} ajv json5 zod @sourcemeta/jsonschema @modelcontextprotocol/sdk"""


def is_installed(need: str, peers: Path) -> bool:
    kind, _, name = need.rpartition(":")
    if kind == "node":
        return (peers / "node_modules" / name).exists()
    if kind == "python":
        return (
            subprocess.run(["python3", "-c", f"import {name}"], capture_output=True).returncode == 0
        )
    return shutil.which(name) is not None


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.{2 if seconds < 0.01 else 0}f} ms"


def answers_on(damage: Damage, runs: list[Run]) -> list[object]:
    """Agreeing on a sound file proves little, as a check that does nothing would agree too."""
    with tempfile.TemporaryDirectory() as folder:
        for schema in Path().glob("*.schema.json"):
            shutil.copy(schema, folder)
        with Path(shutil.copy(damage.file, folder)).open("r+b") as copy:
            with mmap.mmap(copy.fileno(), 0) as content:
                damage.apply(content)
        with chdir(folder):
            return [run()[1] for run in runs]


class Result(NamedTuple):
    agreed: bool
    # How many times faster than each peer Assay was.
    ratios: list[float]


def print_heading() -> None:
    print("| Job | Assay | Peer | Its time | Times faster | Target | Assay's memory |")
    print("|---|--:|---|--:|--:|--:|--:|")


def compare(job: Job, rounds: int, peers: Path, missing: set[str]) -> Result:
    """Prints a row for each peer."""
    missing.update(
        need for peer, _ in job.peers for need in peer.needs if not is_installed(need, peers)
    )
    present = [(peer, target) for peer, target in job.peers if missing.isdisjoint(peer.needs)]
    # This run also brings the inputs into the file cache.
    megabytes = peak_memory(job.ours) / 1e6
    memory = f"{megabytes:.0f} MB" + (f" of {job.memory_mb}" if job.memory_mb else "")
    memory += ", OVER" if megabytes > (job.memory_mb or megabytes) else ""

    runs = [job.ours, *(peer.run for peer, _ in present)]
    results = list(zip(*[[run() for run in runs] for _ in range(rounds)]))
    ours, *theirs = [statistics.median(seconds for seconds, _ in side) for side in results]
    answer = results[0][0][1]
    # Two sides that both fail, or both say nothing, have not agreed.
    agreed = bool(answer) and all(given == answer for side in results for _, given in side)
    if job.damage and any(passed := answers_on(job.damage, runs)):
        print(f"Passed a damaged {job.damage.file} (Assay first): {passed}", file=sys.stderr)
        agreed = False
    for (peer, target), seconds in zip(present, theirs):
        verdict = f"{seconds / ours:.1f}" + (", SHORT" if seconds / ours < target else "")
        print(
            f"| {job.name} | {duration(ours)} | {peer.name} | {duration(seconds)} | "
            f"{verdict if agreed else 'ANSWERS DIFFER'} | {f'{target:.2g}' if target else ''} | "
            f"{memory} |",
            flush=True,
        )
    if not present:
        shown = duration(ours) if agreed else "FAILED"
        print(f"| {job.name} | {shown} | missing | | | | {memory} |", flush=True)
    if not agreed:
        print(*(str(side[0][1])[:300] for side in results), sep="\n", file=sys.stderr)
    return Result(agreed, [seconds / ours for seconds in theirs])


def add_input_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pattern", nargs="?", default="", help="only the jobs whose name matches")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--scale", type=float, default=1, help="1 makes 1 GB; 0.00001, files of 1 KB"
    )
    parser.add_argument("--data", type=Path, help="where the inputs are kept; default: in build/")


def inputs_folder(args: argparse.Namespace) -> Path:
    folder: Path = (args.data or BUILD / f"bench-{args.seed}-{args.scale:g}").resolve()
    finished = folder / ".finished"
    if not finished.exists():
        print(f"Making the inputs in {folder}", file=sys.stderr)
        options = [f"--seed={args.seed}", f"--scale={args.scale}"]
        subprocess.run(
            [sys.executable, "-m", "workloads", folder, *options],
            cwd=Path(__file__).parent,
            stdout=sys.stderr,
            check=True,
        )
        finished.touch()
    return folder


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add_input_options(parser)
    parser.add_argument("--masks", action="store_true", help="with the default masks on")
    parser.add_argument("--peers", type=Path, default=BUILD / "peers", help="default: build/peers")
    args = parser.parse_args()

    peers = args.peers.resolve()
    os.chdir(inputs_folder(args))
    blaze = peers / "node_modules/@sourcemeta/jsonschema/build/github-releases"
    os.environ["PATH"] = f"{blaze}:{peers}/bin:{os.environ['PATH']}"
    os.environ["NODE_PATH"] = f"{peers}/node_modules"

    print_heading()
    jobs = Jobs(PROGRAM, args.masks)
    missing: set[str] = set()
    with tempfile.TemporaryDirectory() as state:
        os.environ["XDG_STATE_HOME"] = state
        agreed = [
            compare(job, args.rounds, peers, missing).agreed
            for job in [
                *jobs.all(),
                *query_jobs(jobs),
                *contract_jobs(jobs),
                *parquet_jobs(jobs),
                *other_jobs(jobs),
            ]
            if re.search(args.pattern, job.name)
        ]
    if missing:
        print(
            f"\nMissing: {', '.join(sorted(missing))}. To install every peer:",
            HOW_TO_INSTALL.format(peers),
        )
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main())
