"""The archive, the repository and the tree of small files."""

import csv
import io
import math
import shutil
import sqlite3
import subprocess
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from .source import MB, Source, csv_line, to_json, write_json, write_zip
from .texts import CATALOG_CLOSE, CATALOG_OPEN, event_maker, order_rows, product_maker


# --- archive.zip and tree/ ----------------------------------------------------------


class Documents:
    """Valid files of any size, assembled quickly from pools of rendered records."""

    TEXT_KINDS = ["json", "jsonl", "csv", "xml", "txt"]
    POOL_SIZE = 20_000

    def __init__(self, src: Source) -> None:
        self._src = src
        event, product = event_maker(src), product_maker(src)
        numbers = range(1, self.POOL_SIZE + 1)
        self._header, *rows = (csv_line(row) for row in order_rows(src, self.POOL_SIZE))
        self._pools = {
            "csv": rows,
            "json": [to_json(event(number)) for number in numbers],
            "xml": [product(number) for number in numbers],
            "txt": [f"{src.timestamp()} {src.text(24)}\n" for _ in numbers],
        }
        self._widths = {
            kind: sum(map(len, pool)) // len(pool) for kind, pool in self._pools.items()
        }

    def _records(self, pool: str, size: int) -> list[str]:
        return self._src.rng.choices(self._pools[pool], k=max(2, size // self._widths[pool]))

    def make(self, kind: str, size: int) -> bytes:
        match kind:
            case "json":
                return ("[\n" + ",\n".join(self._records("json", size)) + "\n]\n").encode()
            case "jsonl":
                return ("\n".join(self._records("json", size)) + "\n").encode()
            case "csv":
                return (self._header + "".join(self._records("csv", size))).encode()
            case "xml":
                return (CATALOG_OPEN + "".join(self._records("xml", size)) + CATALOG_CLOSE).encode()
            case "txt":
                return "".join(self._records("txt", size)).encode()
            case "zip":
                buffer = io.BytesIO()
                kinds = self._src.rng.sample(self.TEXT_KINDS, 3)
                write_zip(buffer, ((f"data.{inner}", self.make(inner, size)) for inner in kinds))
                return buffer.getvalue()
            case "sqlite":
                with closing(sqlite3.connect(":memory:")) as db:
                    # Keeps the first page unique, so that no two truncated files are equal.
                    db.execute(f"PRAGMA user_version = {self._src.below(2**31)}")
                    db.execute("CREATE TABLE log (id INTEGER PRIMARY KEY, line TEXT NOT NULL)")
                    db.executemany(
                        "INSERT INTO log (line) VALUES (?)", zip(self._records("txt", size))
                    )
                    db.commit()
                    return db.serialize()
        raise ValueError(f"unknown kind: {kind}")


def long_tailed_sizes(src: Source, count: int, total: int) -> list[int]:
    weights = [src.rng.lognormvariate(0, 1.1) for _ in range(count)]
    unit = total / math.fsum(weights)
    return [round(weight * unit) for weight in weights]


def make_archive(src: Source, out: Path) -> None:
    documents = Documents(src)

    def members() -> Iterator[tuple[str, bytes]]:
        for number, size in enumerate(
            long_tailed_sizes(src, src.scaled(200), src.scaled(200 * MB))
        ):
            kind = src.pick(Documents.TEXT_KINDS)
            yield f"{src.pick(src.words[:12])}/part-{number:04}.{kind}", documents.make(kind, size)

    write_zip(out / "archive.zip", members())


def truncate(kind: str, data: bytes) -> bytes:
    """Cut a file so that a structural check can always tell."""
    if kind == "csv":  # End on a row of two fields, where the header has twelve.
        rows = list(csv.reader(io.StringIO(data.decode(), newline="")))
        *whole, last = rows[: len(rows) // 2 + 1]
        return ("".join(map(csv_line, whole)) + csv_line(last[:2])[:-1]).encode()
    if kind == "jsonl":  # End inside a record.
        return data[: data.index(b"\n", len(data) // 2) - 1]
    return data[: len(data) // 2]


def make_repository(src: Source, out: Path) -> None:
    documents, root = Documents(src), out / "repository"
    if root.exists():
        shutil.rmtree(root)
    for number in range(src.scaled(3000)):
        kind = src.pick(["json", "json", "xml", "yaml", "toml"])
        folder = root / src.pick([".github", *src.words[:40]])
        folder.mkdir(parents=True, exist_ok=True)
        if kind in ("yaml", "toml"):
            line = "key{}: {}\n" if kind == "yaml" else "key{} = {}\n"
            data = "".join(line.format(key, src.below(1000)) for key in range(40)).encode()
        else:
            data = documents.make(kind, 2000)
        (folder / f"file-{number}.{kind}").write_bytes(data)
    subprocess.run(["git", "init", "--quiet", root], check=True)
    subprocess.run(["git", "-C", root, "add", "."], check=True)


def make_tree(src: Source, out: Path) -> None:
    mix = {"json": 25, "jsonl": 12, "csv": 20, "xml": 15, "txt": 22, "zip": 4, "sqlite": 2}
    documents, count, root = Documents(src), src.scaled(20_000), out / "tree"
    if root.exists():
        shutil.rmtree(root)
    folders = [root]
    for number in range(count // 40):
        folders.append(src.skewed(folders) / f"{src.pick(src.words)}-{number}")
    for folder in folders:
        folder.mkdir()

    originals: list[Path] = []
    copies: dict[str, str] = {}
    truncated: list[str] = []
    for number, size in enumerate(long_tailed_sizes(src, count, src.scaled(300 * MB))):
        stem = src.pick(folders) / f"{src.pick(src.words)}-{number}"
        if originals and src.chance(0.05):
            original = src.pick(originals)
            path = stem.with_suffix(original.suffix)
            shutil.copyfile(original, path)
            copies[path.relative_to(root).as_posix()] = original.relative_to(root).as_posix()
            continue
        kind = src.rng.choices(list(mix), list(mix.values()))[0]
        path, data = stem.with_suffix(f".{kind}"), documents.make(kind, size)
        if kind != "txt" and src.chance(0.0135):  # 1% of all files
            data = truncate(kind, data)
            truncated.append(path.relative_to(root).as_posix())
        else:
            originals.append(path)
        path.write_bytes(data)
    expected = {"files": count, "copies": copies, "truncated": sorted(truncated)}
    write_json(out / "tree.expected.json", expected)
