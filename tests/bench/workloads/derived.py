"""Inputs that are made from others: second versions, other packings and a larger database."""

import csv
import gzip
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import ExitStack, closing
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from .source import Source, open_text, write_json

CONSTRAINTS: dict[str, tuple[str, dict[str, Any]]] = {
    "order_id": ("integer", {"required": True, "unique": True}),
    "customer_id": ("integer", {"required": True, "minimum": 1}),
    "sku": ("string", {"required": True, "pattern": "K-[0-9]{5}"}),
    "quantity": ("integer", {"required": True, "minimum": 1, "maximum": 12}),
    "unit_price": ("number", {"required": True, "minimum": 0}),
    "discount": ("number", {"minimum": 0, "maximum": 1}),
    "order_date": ("date", {"required": True}),
}


def make_packings(_: Source, out: Path) -> None:
    """orders.csv as one gzip file, as twelve files, as its first rows, and its Table Schema."""
    orders = out / "orders.csv"
    (out / "months").mkdir(exist_ok=True)
    with ExitStack() as files:
        rows = csv.reader(files.enter_context(orders.open(encoding="utf-8", newline="")))
        paths = [out / f"months/orders-{month:02}.csv" for month in range(1, 13)]
        ten, *months = [
            csv.writer(files.enter_context(open_text(path)), lineterminator="\n")
            for path in [out / "ten.csv", *paths]
        ]
        header, *first = islice(rows, 11)
        ten.writerows([header, *first])
        for month in months:
            month.writerow(header)
        months[0].writerows(first)
        for month, row in zip(cycle(months), rows):
            month.writerow(row)
    with orders.open("rb") as plain, gzip.open(out / "orders.csv.gz", "wb", 6) as packed:
        shutil.copyfileobj(plain, packed)
    fields = []
    for name in header:
        kind, constraints = CONSTRAINTS.get(name, ("string", {}))
        fields.append({"name": name, "type": kind, "constraints": constraints})
    write_json(out / "orders.table.json", {"fields": fields})


def make_next_orders(src: Source, out: Path) -> None:
    """Of every thousand rows, about one is gone, one is new and eight are changed."""
    with (out / "orders.csv").open(encoding="utf-8", newline="") as old:
        with open_text(out / "orders-next.csv") as new:
            rows, writer = csv.reader(old), csv.writer(new, lineterminator="\n")
            writer.writerow(header := next(rows))
            key, status = header.index("order_id"), header.index("status")
            for number, row in enumerate(rows):
                roll = src.random()
                if roll < 0.008 or number == 0:
                    row[status] = "returned"
                elif roll < 0.009:
                    continue
                elif roll < 0.010:
                    writer.writerow([*row[:key], f"99{row[key]}", *row[key + 1 :]])
                writer.writerow(row)


def make_next_events(src: Source, out: Path) -> None:
    """One record in a thousand has another type, and events-next.expected.json counts them."""
    changed = 0
    with (out / "events.json").open("rb") as old, (out / "events-next.json").open("wb") as new:
        for line in old:
            is_changed = b'"type":"' in line and (changed == 0 or src.chance(0.001))
            changed += is_changed
            new.write(line.replace(b'"type":"', b'"type":"late_') if is_changed else line)
    write_json(out / "events-next.expected.json", {"changed": changed})


def make_large_shop(_: Source, out: Path) -> None:
    """shop.db, with copies of its customers until it has ten times the size."""
    path = Path(shutil.copy(out / "shop.db", out / "large-shop.db"))
    size = 10 * path.stat().st_size
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        (count,) = db.execute("SELECT count(*) FROM customers").fetchone()
        while path.stat().st_size < size:
            db.execute(
                "INSERT INTO customers (name, email, country) SELECT name, "
                "(SELECT max(id) FROM customers) || '.' || email, country "
                "FROM customers WHERE id <= ?",
                [count],
            )


DERIVED: dict[str, Callable[[Source, Path], None]] = {
    "packings": make_packings,
    "next-orders": make_next_orders,
    "next-events": make_next_events,
    "large-shop": make_large_shop,
}
