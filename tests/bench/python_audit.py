"""The peer of `assay scan`, on the standard library and two processes. Prints invalid files."""

import csv
import hashlib
import io
import json
import sqlite3
import sys
import zipfile
from contextlib import closing
from multiprocessing import Pool
from pathlib import Path
from xml.etree import ElementTree


def keeps_its_format(path: Path, data: bytes) -> bool:
    if path.suffix == ".zip":
        return zipfile.ZipFile(io.BytesIO(data)).testzip() is None
    if path.suffix in (".db", ".sqlite"):
        with closing(sqlite3.connect(f"file:{path}?immutable=1", uri=True)) as database:
            return bool(database.execute("PRAGMA quick_check").fetchall() == [("ok",)])
    text = data.decode()
    if path.suffix == ".csv":
        return len({len(row) for row in csv.reader(io.StringIO(text), strict=True) if row}) == 1
    if path.suffix == ".xml":
        ElementTree.fromstring(data)
    elif path.suffix == ".json":
        json.loads(text)
    elif path.suffix == ".jsonl":
        for line in text.rstrip("\n").split("\n"):
            json.loads(line)
    return True


def is_valid(path: Path) -> bool:
    data = path.read_bytes()
    hashlib.sha256(data).hexdigest()
    try:
        return keeps_its_format(path, data)
    except (ValueError, SyntaxError, csv.Error, sqlite3.Error, zipfile.BadZipFile):
        return False


if __name__ == "__main__":
    files = [path for path in Path(sys.argv[1]).rglob("*") if path.is_file()]
    with Pool(2) as pool:
        for file, valid in zip(files, pool.map(is_valid, files, 100)):
            if not valid:
                print(file)
