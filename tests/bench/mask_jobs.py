"""What it costs to search for personal data, and to mask it."""

import json
from collections.abc import Callable
from pathlib import Path

from change_jobs import VERSIONS, changed_keys
from jobs import GROUP_BY, PURCHASES, Job, Jobs, csv_rows, distinct_counts, number
from measure import Contender, command


def mask_jobs(jobs: Jobs) -> list[Job]:
    def privacy(file: str) -> Job:
        ours = jobs.assay("privacy", file, answer=lambda text: "email" in text)
        profile = Contender("Assay's `profile`", jobs.assay("profile", file))
        return Job(f"privacy {file}", ours, [(profile, 1)], 250)

    def row_count(text: str) -> int:
        return int(json.loads(text)["row_count"])

    def masked(name: str, answer: Callable[[str], object], *words: str | Path) -> Job:
        plain = Contender("`--no-mask`", command(jobs.program, *words, "--no-mask", answer=answer))
        ours = command(jobs.program, *words, answer=answer)
        return Job(f"{name}, masks on", ours, [(plain, 0.8)])

    purchases = jobs.script("purchases.py", PURCHASES.format("data"))
    as_csv, as_json = ["--format", "csv"], ["--format", "json"]
    return [
        privacy("orders.csv"),
        privacy("events.jsonl"),
        masked("query", csv_rows, "query", GROUP_BY.format("orders"), "orders.csv", *as_csv),
        masked("profile", distinct_counts, "profile", "orders.csv", *as_json),
        masked("profile of JSON Lines", row_count, "profile", "events.jsonl", *as_json),
        masked("diff --key", changed_keys, "diff", *VERSIONS, "--key", "order_id", *as_csv),
        masked("filter", number, "filter", purchases, "events.json"),
    ]
