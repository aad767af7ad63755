"""Inputs of other shapes than the standard ones, under shapes/."""

import csv
import shutil
from pathlib import Path

from .source import MB, Source, open_text, to_json, until_size
from .texts import event_maker, order_rows

GREEK = str.maketrans("abcdefghiklmnoprstuvz", "αβψδεφγηικλμνοπρστθωζ")


def make_shapes(src: Source, out: Path) -> None:
    out /= "shapes"
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir()
    header, *rows = order_rows(src, src.scaled(300_000))
    with open_text(out / "quoted.csv") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows([header, *rows])
    with open_text(out / "greek.csv") as file:
        greek = ([str(cell).translate(GREEK) for cell in row] for row in rows)
        csv.writer(file).writerows([header, *greek])
    with open_text(out / "ragged.csv") as file:
        csv.writer(file).writerows([header, *rows[:100], *([*row, "x"] for row in rows[100:])])
    with open_text(out / "wide.csv") as file:
        csv.writer(file).writerow(f"c{column}" for column in range(500))
        for _ in range(src.scaled(10_000)):
            csv.writer(file).writerow(
                src.money(900) if column % 2 else src.pick(src.words) for column in range(500)
            )

    event = event_maker(src)
    members = until_size(src.scaled(30 * MB), lambda n: f'"event-{n}":{to_json(event(n))}')
    (out / "object.json").write_text("{" + ",".join(members) + "}", encoding="utf-8")

    for branch in range(src.scaled(200)):
        folder = out / "deep" / str(branch)
        for level in range(50):
            folder /= src.pick(src.words)
            folder.mkdir(parents=True)
            (folder / "a.json").write_text(to_json({"level": level}))
    for number in range(src.scaled(200_000)):
        folder = out / "tiny" / str(number // 1000)
        if number % 1000 == 0:
            folder.mkdir(parents=True)
        (folder / f"{number}.json").write_text(to_json({"id": number}))
