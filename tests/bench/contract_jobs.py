"""Holding a table to a Table Schema, and parting its rows by one."""

from dataclasses import replace
from functools import cache
from mmap import mmap

from jobs import Damage, Job, Jobs, peer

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
    rows.write_csv(sys.argv[1])
    rows.clear().write_csv(sys.argv[2])
"""


def misspell_a_sku(content: mmap) -> None:
    content[content.rfind(b"K-")] = ord("Q")


def contract_jobs(jobs: Jobs) -> list[Job]:
    bound = ["orders.csv", "--schema", "orders.table.json"]
    good, bad = jobs.output / "good.csv", jobs.output / "bad.csv"
    needs = ["python:pandera", "python:polars"]
    # It is slow and cannot split, so one run serves both rows.
    frictionless = peer("frictionless", "validate", *bound)
    frictionless = replace(frictionless, run=cache(frictionless.run))
    return [
        Job(
            "check orders.csv, Table Schema",
            jobs.assay("check", *bound),
            [(peer("python3", "-c", PANDERA, needs=needs), 4), (frictionless, 50)],
            150,
            Damage("orders.csv", misspell_a_sku),
        ),
        Job(
            "split orders.csv",
            jobs.assay("split", *bound, "--good", good, "--bad", bad, "--overwrite"),
            [(peer("python3", "-c", PANDERA, good, bad, needs=needs), 4), (frictionless, 50)],
            150,
        ),
    ]
