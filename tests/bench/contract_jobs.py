"""Holding a table to a Table Schema, and parting its rows by one."""

import csv
import json
from pathlib import Path
from typing import Any

from jobs import Job, Jobs, peer

CONSTRAINTS: dict[str, tuple[str, dict[str, Any]]] = {
    "order_id": ("integer", {"required": True, "unique": True}),
    "customer_id": ("integer", {"required": True, "minimum": 1}),
    "sku": ("string", {"required": True, "pattern": "K-[0-9]{5}"}),
    "quantity": ("integer", {"required": True, "minimum": 1, "maximum": 12}),
    "unit_price": ("number", {"required": True, "minimum": 0}),
    "discount": ("number", {"minimum": 0, "maximum": 1}),
    "order_date": ("date", {"required": True}),
}
PANDERA = """
import sys, polars as pl, pandera.polars as pa
from pandera.polars import Check, Column
schema = pa.DataFrameSchema({
    "order_id": Column(pl.Int64, unique=True),
    "customer_id": Column(pl.Int64, Check.ge(1)),
    "sku": Column(pl.String, Check.str_matches("^K-[0-9]{5}$")),
    "quantity": Column(pl.Int64, Check.in_range(1, 12)),
    "unit_price": Column(pl.Float64, Check.ge(0)),
    "discount": Column(pl.Float64, Check.in_range(0, 1), nullable=True),
    "order_date": Column(pl.Date)})
rows = pl.read_csv("orders.csv", schema_overrides={"order_date": pl.Date})
schema.validate(rows, lazy=True)
if sys.argv[1:]:
    rows.write_csv("good.csv")
    rows.clear().write_csv("bad.csv")
"""


def write_schema(path: str) -> None:
    with Path("orders.csv").open() as orders:
        names = next(csv.reader(orders))
    fields = []
    for name in names:
        kind, constraints = CONSTRAINTS.get(name, ("string", {}))
        fields.append({"name": name, "type": kind, "constraints": constraints})
    Path(path).write_text(json.dumps({"fields": fields}))


def contract_jobs(jobs: Jobs) -> list[Job]:
    schema = "orders.table.json"
    write_schema(schema)
    bound = ["orders.csv", "--schema", schema]
    outputs = ["--good", "good.csv", "--bad", "bad.csv", "--overwrite"]
    frictionless = peer("frictionless", "validate", *bound)
    return [
        Job(
            "check orders.csv, Table Schema",
            jobs.assay("check", *bound),
            [(peer("python3", "-c", PANDERA, needs="python:pandera"), 4), (frictionless, 50)],
            150,
        ),
        Job(
            "split orders.csv",
            jobs.assay("split", *bound, *outputs),
            [
                (peer("python3", "-c", PANDERA, "split", needs="python:pandera"), 4),
                (frictionless, 50),
            ],
            150,
        ),
    ]
