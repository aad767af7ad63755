"""Generate the benchmark workloads.

The same seed and scale give the same content (and the same bytes, given the same
Python, zlib and SQLite versions). The seed also changes the vocabulary, the text
widths and the order of columns and keys; column and key names never change, so one
set of queries serves every seed.

At scale 1:
  orders   orders.csv           1M rows x 12 columns, about 100 MB
  events   events.json, .jsonl  the same nested records, about 100 MB each
           event.schema.json    draft-07 schema of one record; every record is valid
           events.schema.json   draft-07 schema of the array
  broken   broken.json          5 MB: trailing commas, single quotes, bare keys, comments
           broken.expected.json the value that a correct repair gives
  catalog  catalog.xml          50 MB
  archive  archive.zip          200 MB uncompressed, deflate
  shop     shop.db              SQLite with indexes, about 100 MB
  budget   budget.xlsx          200k rows x 10 columns, shared strings, dates
  config   config.yaml          5 MB
  tree     tree/                20,000 files, about 300 MB, 5% copies, 1% truncated
           tree.expected.json   which files are copies and which are truncated
  repository  repository/       3,000 small JSON, XML, YAML and TOML files, in git
  shapes   shapes/*.csv         30 MB each: all quoted, mostly Greek, ragged, 500 columns
           shapes/object.json   30 MB in one object
           shapes/deep/, tiny/  10,000 folders, 50 deep; 200,000 files of a few bytes

Made from those:
  packings     orders.csv.gz, months/, ten.csv, orders.table.json
  next-orders  orders-next.csv   a second version, with 1% of its rows changed
  next-events  events-next.json  a second version, with 0.1% of its records changed
  large-shop   large-shop.db     1 GB
"""

import argparse
import math
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from .derived import DERIVED
from .folders import make_archive, make_repository, make_tree
from .shapes import make_shapes
from .source import Source
from .tables import make_budget, make_shop
from .texts import make_broken, make_catalog, make_config, make_events, make_orders

WORKLOADS: dict[str, Callable[[Source, Path], None]] = {
    "shapes": make_shapes,
    "archive": make_archive,
    "events": make_events,
    "orders": make_orders,
    "tree": make_tree,
    "repository": make_repository,
    "shop": make_shop,
    "budget": make_budget,
    "catalog": make_catalog,
    "broken": make_broken,
    "config": make_config,
}
MAKERS = WORKLOADS | DERIVED


def generate(name: str, out: Path, seed: int, scale: float) -> str:
    started = time.perf_counter()
    MAKERS[name](Source(seed, name, scale), out)
    return f"{name:8} {time.perf_counter() - started:5.1f} s"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "out", type=Path, metavar="OUT_DIR", help="same-named workloads are replaced"
    )
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="default: 1")
    parser.add_argument("--scale", type=float, default=1.0, metavar="F", help="default: 1")
    parser.add_argument("--only", nargs="+", choices=MAKERS, metavar="NAME", help=", ".join(MAKERS))
    args = parser.parse_args()
    if not 0 < args.scale < math.inf:
        parser.error("--scale must be a positive number")

    args.out.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor() as pool:
        for stage in (WORKLOADS, DERIVED):
            names = [name for name in stage if not args.only or name in args.only]
            jobs = [pool.submit(generate, name, args.out, args.seed, args.scale) for name in names]
            for job in jobs:
                print(job.result(), flush=True)


if __name__ == "__main__":
    main()
