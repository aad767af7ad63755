"""Writes the sample data in docs/examples/. Every name and figure in it is made up.

Usage: python3 tests/examples/make_examples.py docs/examples
"""

import json
import random
import sqlite3
import sys
import zipfile
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

Cell = str | int | float | None

COUNTRIES = ["DE", "FR", "NL", "NA", "US"]
PRODUCTS = [("tea", 3.5), ("jam", 1.25), ("coffee", 7.9), ("honey", 5.4), ("oats", 2.1)]
# Each department's monthly plan, and how far above or below it the department runs.
DEPARTMENTS = [
    ("Engineering", 90000, 1.08),
    ("Finance", 20000, 0.96),
    ("Marketing", 40000, 1.15),
    ("Sales", 60000, 1.02),
    ("Support", 30000, 0.93),
]
MISSING_ACTUALS = {("Sales", 11), ("Sales", 12), ("Support", 12)}

OPENXML = "http://schemas.openxmlformats.org"
RELATIONS = f"{OPENXML}/officeDocument/2006/relationships"
SHEET_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"


def write_shop(path: Path, rng: random.Random) -> None:
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as shop, shop:
        shop.executescript(
            """
            CREATE TABLE customers(id INTEGER PRIMARY KEY, customer_name TEXT NOT NULL,
                                   email TEXT, phone TEXT, country TEXT NOT NULL);
            CREATE TABLE products(id INTEGER PRIMARY KEY, name TEXT NOT NULL, price REAL NOT NULL);
            CREATE TABLE orders(id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers,
                                product_id INTEGER REFERENCES products, quantity INTEGER NOT NULL,
                                ordered_on TEXT NOT NULL);
            """
        )
        shop.executemany("INSERT INTO products VALUES (NULL, ?, ?)", PRODUCTS)
        for number in range(1, 41):
            shop.execute(
                "INSERT INTO customers VALUES (NULL, ?, ?, ?, ?)",
                (
                    f"Customer {number}",
                    f"customer{number}@example.com",
                    f"555-01{number:02}",
                    rng.choice(COUNTRIES),
                ),
            )
        for _ in range(300):
            day = date(2026, 1, 1) + timedelta(days=rng.randrange(365))
            shop.execute(
                "INSERT INTO orders VALUES (NULL, ?, ?, ?, ?)",
                (rng.randint(1, 40), rng.randint(1, 5), rng.randint(1, 6), day.isoformat()),
            )


def budget_rows(rng: random.Random) -> list[list[Cell]]:
    rows: list[list[Cell]] = [["Budget 2026"], [], ["department", "month", "budget", "actual"]]
    for name, plan, drift in DEPARTMENTS:
        for month in range(1, 13):
            actual = round(plan * drift * rng.uniform(0.97, 1.03))
            known = (name, month) not in MISSING_ACTUALS
            rows.append([name, month, plan, actual if known else None])
    return rows


def cell_xml(place: str, value: Cell) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>'
    return f'<c r="{place}"><v>{value}</v></c>'


def relation_xml(kind: str, target: str) -> str:
    return (
        f'<Relationships xmlns="{OPENXML}/package/2006/relationships">'
        f'<Relationship Id="rId1" Type="{RELATIONS}/{kind}" Target="{target}"/></Relationships>'
    )


def write_workbook(path: Path, sheet: str, rows: list[list[Cell]]) -> None:
    main = f'xmlns="{OPENXML}/spreadsheetml/2006/main"'
    cells = "".join(
        f'<row r="{number}">'
        + "".join(cell_xml(f"{letter}{number}", value) for letter, value in zip("ABCD", row))
        + "</row>"
        for number, row in enumerate(rows, 1)
    )
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{OPENXML}/package/2006/content-types">'
        '<Default Extension="rels" '
        'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Override PartName="/xl/workbook.xml" ContentType="{SHEET_TYPE}.sheet.main+xml"/>'
        f'<Override PartName="/xl/sheet1.xml" ContentType="{SHEET_TYPE}.worksheet+xml"/></Types>',
        "_rels/.rels": relation_xml("officeDocument", "xl/workbook.xml"),
        "xl/workbook.xml": f'<workbook {main} xmlns:r="{RELATIONS}"><sheets>'
        f'<sheet name="{sheet}" sheetId="1" r:id="rId1"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": relation_xml("worksheet", "sheet1.xml"),
        "xl/sheet1.xml": f"<worksheet {main}><sheetData>{cells}</sheetData></worksheet>",
    }
    with zipfile.ZipFile(path, "w") as package:
        for name, text in parts.items():
            package.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED)


def write_texts(folder: Path, rng: random.Random) -> None:
    stock = "Stock list\nsku;product;eur;counted\n" + "".join(
        f"{number:05};{name};{price:.2f};{12 + number}.03.2026\n".replace(".", ",", 1)
        for number, (name, price) in enumerate(PRODUCTS, 1)
    )
    events = [
        {
            "id": number,
            "type": rng.choice(["view", "purchase"]),
            "amount": rng.randint(1, 90),
            "email": f"customer{rng.randint(1, 40)}@example.com",
        }
        for number in range(1, 21)
    ]
    texts = {
        "stock.csv": stock,
        "archive/stock-copy.csv": stock,
        "events.jsonl": "".join(json.dumps(event) + "\n" for event in events),
        "refunds.csv": "id,date,total\n1039,2026-03-01,80.00\n1040,2026-03-01,12.50\n"
        "1041,2026-03-02,1,250.00\n1042,2026-03-04,45.10\n",
        "settings.json": '{\n  "currency": "EUR",\n  "exclude": ["tmp/**/*.csv"],\n}\n',
    }
    for name, text in texts.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    rng = random.Random(1)
    write_shop(folder / "shop.db", rng)
    write_workbook(folder / "budget.xlsx", "budget", budget_rows(rng))
    write_texts(folder, rng)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
