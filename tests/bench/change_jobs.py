"""Comparing two versions, and recording a folder."""

import csv
import json
import re
from pathlib import Path

from jobs import Job, Jobs, hashes, peer
from measure import Contender

VERSIONS = ["orders.csv", "orders-next.csv"]
DOCUMENTS = ["events.json", "events-next.json"]


def changed_keys(text: str) -> set[str]:
    """From a table that has a row for each change, perhaps between rows of dots."""
    return {row["order_id"] for row in csv.DictReader(text.splitlines(True))} - {"..."}


def change_jobs(jobs: Jobs) -> list[Job]:
    def counts_the_changes(text: str) -> bool:
        expected = json.loads(Path("events-next.expected.json").read_text())["changed"]
        return bool(json.loads(text)["meaning"]["paths"]["changed"]["count"] == expected)

    def recorded_hashes(_: str) -> list[tuple[str, str]]:
        entries = re.findall(r'"path": ?"([^"]+)".*"sha256": ?"(\w{12})', saved.read_text())
        return sorted((digest, f"tree/{path}") for path, digest in entries)

    saved = jobs.output / "baseline.json"
    by_key = ["diff", *VERSIONS, "--key", "order_id", "--format", "csv"]
    qsv = peer("qsv", "diff", "--key", "order_id", *VERSIONS, answer=changed_keys)
    daff = peer(
        "node",
        "--max-old-space-size=8192",
        jobs.peers / "node_modules/.bin/daff",
        *["diff", "--id", "order_id", "--context", "0", "--unordered", *VERSIONS],
        answer=changed_keys,
        needs=["node:daff"],
    )
    scan = Contender("Assay's `scan`", jobs.assay("scan", "tree", answer=hashes))
    check = Contender("Assay's `check` of both", jobs.assay("check", *DOCUMENTS))
    return [
        Job("diff --key", jobs.assay(*by_key, answer=changed_keys), [(qsv, 2), (daff, 20)], 300),
        Job(
            "diff events.json",
            jobs.assay("diff", *DOCUMENTS, "--format", "json", answer=counts_the_changes),
            [(check, 0.2)],
            200,
        ),
        Job(
            "baseline save tree/",
            jobs.assay("baseline", "save", "tree", "--file", saved, answer=recorded_hashes),
            [(scan, 0.33)],
            200,
        ),
    ]
