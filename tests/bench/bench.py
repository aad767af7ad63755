"""Times Assay and each peer alternately, and checks that their answers agree."""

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
from typing import Any, NamedTuple

from build_jobs import build_jobs
from change_jobs import change_jobs
from contract_jobs import contract_jobs
from jobs import Damage, Job, Jobs
from mask_jobs import mask_jobs
from measure import Run, answering, peak_memory
from other_jobs import other_jobs
from parquet_jobs import parquet_jobs
from peers import install, is_installed, use_peers_in
from query_jobs import query_jobs
from server_jobs import server_jobs

BUILD = Path(__file__).resolve().parents[2] / "build"
PROGRAM = BUILD / "bin/assay"
# A side that has run this long in all is not run again.
PATIENCE_S = 3


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.{2 if seconds < 0.01 else 0}f} ms"


def answers_on(damage: Damage, runs: list[Run]) -> list[object]:
    """Agreeing on a sound file proves little, as a check that does nothing would agree too."""
    with tempfile.TemporaryDirectory() as folder:
        for schema in [*Path().glob("*.schema.json"), *Path().glob("*.table.json")]:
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


def take_turns(runs: list[Run], rounds: int) -> list[list[tuple[float, Any]]]:
    results: list[list[tuple[float, Any]]] = [[] for _ in runs]
    for _ in range(rounds):
        for run, side in zip(runs, results):
            if sum(seconds for seconds, _ in side) < PATIENCE_S:
                side.append(run())
    return results


def memory_cell(job: Job, runs: list[Run]) -> str:
    if not job.weighs_memory:
        return ""
    megabytes, allowed = round(peak_memory(runs[0]) / 1e6), job.memory_mb
    if job.memory_of_peer and len(runs) > 1:
        allowed = round(peak_memory(runs[1]) / 1e6)
    if allowed is None:
        return f"{megabytes} MB"
    return f"{megabytes} MB of {allowed}" + (", OVER" if megabytes > allowed else "")


def verdict_cells(job: Job, ours: float, theirs: float, target: float) -> tuple[str, str]:
    ratio = theirs / ours
    if job.within_ms is None:
        is_short, wanted = ratio < target, f"{target:.2g}" if target else ""
    else:
        is_short, wanted = (ours - theirs) * 1000 > job.within_ms, f"Within {job.within_ms} ms"
    return f"{ratio:.{2 if ratio < 2 else 1}f}" + (", SHORT" if is_short else ""), wanted


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def compare(job: Job, rounds: int, peers: Path, missing: set[str]) -> Result:
    """Prints a row for each peer, and adds to `missing` what is not installed."""
    missing.update(need for need in job.all_needs() if not is_installed(need, peers))
    if not missing.isdisjoint(job.needs):
        print_row(job.name, "", f"Needs {', '.join(job.needs)}", "", "", "", "")
        return Result(True, [])
    job.prepare()
    present = [(peer, target) for peer, target in job.peers if missing.isdisjoint(peer.needs)]
    runs = [answering(run) for run in [job.ours, *(peer.run for peer, _ in present)]]
    # This also brings the inputs into the file cache.
    memory = memory_cell(job, runs)

    results = take_turns(runs, rounds)
    ours, *theirs = [statistics.median(seconds for seconds, _ in side) for side in results]
    answer = results[0][0][1]
    # Two sides that both fail, or both say nothing, have not agreed.
    agreed = bool(answer) and all(given == answer for side in results for _, given in side)
    if not agreed:
        print(*(str(side[0][1])[:300] for side in results), sep="\n", file=sys.stderr)
    if job.damage and any(passed := answers_on(job.damage, runs[:2])):
        print(f"Passed a damaged {job.damage.file} (Assay first): {passed}", file=sys.stderr)
        agreed = False

    shown = duration(ours) if answer else "FAILED"
    for (peer, target), seconds in zip(present, theirs):
        verdict, wanted = verdict_cells(job, ours, seconds, target)
        verdict = verdict if agreed else "ANSWERS DIFFER"
        print_row(job.name, shown, peer.name, duration(seconds), verdict, wanted, memory)
    for peer, _ in job.peers:
        if not missing.isdisjoint(peer.needs):
            print_row(job.name, shown, peer.name, "Not installed", "", "", memory)
    return Result(agreed, [seconds / ours for seconds in theirs])


def add_input_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pattern", nargs="?", default="", help="only the jobs whose name matches")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--data",
        type=lambda path: Path(path).resolve(),
        default=BUILD / "bench",
        help="where inputs and peers are kept; default: build/bench",
    )


def inputs_folder(data: Path, seed: int, scale: float) -> Path:
    folder = data / f"inputs-{seed}-{scale:g}"
    finished = folder / ".finished"
    if not finished.exists():
        print(f"Making the inputs in {folder}", file=sys.stderr)
        subprocess.run(
            [sys.executable, "-m", "workloads", folder, f"--seed={seed}", f"--scale={scale}"],
            cwd=Path(__file__).parent,
            stdout=sys.stderr,
            check=True,
        )
        finished.touch()
    return folder


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add_input_options(parser)
    parser.add_argument("--scale", type=float, default=1, help="1 makes files of 100 MB")
    parser.add_argument("--rounds", type=int, default=5, help="fewer for what is slow")
    parser.add_argument("--no-mask", action="store_true", help="with masks off")
    parser.add_argument("--other", action="store_true", help="add the jobs that have no target")
    parser.add_argument("--build", action="store_true", help="add the cold build, which is slow")
    args = parser.parse_args()

    peers = args.data / "peers"
    use_peers_in(peers)
    os.chdir(inputs_folder(args.data, args.seed, args.scale))
    missing: set[str] = set()
    with tempfile.TemporaryDirectory() as state, tempfile.TemporaryDirectory() as output:
        os.environ["XDG_STATE_HOME"] = state
        jobs = Jobs(PROGRAM, not args.no_mask, Path(output), peers)
        every_job = [
            *jobs.all(),
            *query_jobs(jobs),
            *parquet_jobs(jobs),
            *contract_jobs(jobs),
            *change_jobs(jobs),
            *mask_jobs(jobs),
            *server_jobs(jobs, args.scale),
            *(other_jobs(jobs) if args.other else []),
            *(build_jobs() if args.build else []),
        ]
        chosen = [job for job in every_job if re.search(args.pattern, job.name)]
        install((need for job in chosen for need in job.all_needs()), peers)
        print_heading()
        agreed = [compare(job, args.rounds, peers, missing).agreed for job in chosen]
    if missing:
        print(f"\nCould not be installed: {', '.join(sorted(missing))}")
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main())
