"""The database and the workbook."""

import sqlite3
from collections.abc import Callable, Collection, Iterable
from contextlib import closing
from datetime import date
from pathlib import Path
from xml.sax.saxutils import escape

from .source import COUNTRIES, CURRENCIES, DAYS, FIRST_DAY, STATUSES, Source, XML_HEADER, write_zip


# --- shop.db ------------------------------------------------------------------------


def make_shop(src: Source, out: Path) -> None:
    customers, products, orders = src.scaled(100_000), src.scaled(20_000), src.scaled(400_000)
    # table -> (row count, column definition -> value for a row id)
    tables: dict[str, tuple[int, dict[str, Callable[[int], object]]]] = {
        "customers": (customers, {
            "name TEXT NOT NULL": lambda _: src.phrase(3).title(),
            "email TEXT NOT NULL": src.email,
            "country TEXT NOT NULL": lambda _: src.skewed(COUNTRIES),
        }),
        "products": (products, {
            "sku TEXT NOT NULL UNIQUE": lambda row: f"K-{row:05}",
            "description TEXT": lambda _: src.text(30),
            "price REAL NOT NULL": lambda _: src.money(900),
        }),
        "orders": (orders, {
            "customer_id INTEGER REFERENCES customers": lambda _: 1 + src.below(customers),
            "status TEXT NOT NULL": lambda _: src.skewed(STATUSES),
            "order_date TEXT NOT NULL": lambda _: src.pick(DAYS),
            "note TEXT": lambda _: None if src.chance(0.35) else src.text(12),
        }),
        "order_items": (src.scaled(900_000), {
            "order_id INTEGER REFERENCES orders": lambda _: 1 + src.below(orders),
            "product_id INTEGER REFERENCES products": lambda _: 1 + src.below(products),
            "quantity INTEGER NOT NULL": lambda _: 1 + src.below(12),
            "unit_price REAL NOT NULL": lambda _: src.money(900),
        }),
    }  # fmt: skip
    indexes = [
        ("customers", "email"),
        ("orders", "customer_id"),
        ("orders", "order_date"),
        ("order_items", "order_id"),
        ("order_items", "product_id"),
    ]
    path = out / "shop.db"
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as db:
        db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        for table, (count, columns) in tables.items():
            definitions, makers = zip(*src.shuffled(list(columns.items())), strict=True)
            db.execute(f"CREATE TABLE {table} (id INTEGER PRIMARY KEY, {', '.join(definitions)})")
            db.executemany(
                f"INSERT INTO {table} VALUES (?{', ?' * len(makers)})",
                ([row, *[make(row) for make in makers]] for row in range(1, count + 1)),
            )
        for table, column in indexes:
            db.execute(f"CREATE INDEX {table}_{column} ON {table} ({column})")
        db.commit()


# --- budget.xlsx --------------------------------------------------------------------

OOXML = "http://schemas.openxmlformats.org"
SHEET_NS = f'xmlns="{OOXML}/spreadsheetml/2006/main"'
RELATION_NS = f"{OOXML}/officeDocument/2006/relationships"
STYLES = (  # Cell style 1 is a date and 2 is money.
    f'<styleSheet {SHEET_NS}><fonts count="1"><font><sz val="11"/><name val="Calibri"/></font>'
    '</fonts><fills count="2"><fill><patternFill patternType="none"/></fill>'
    '<fill><patternFill patternType="gray125"/></fill></fills>'
    '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>'
    '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>'
    '<cellXfs count="3"><xf numFmtId="0" xfId="0"/>'
    '<xf numFmtId="14" xfId="0" applyNumberFormat="1"/>'
    '<xf numFmtId="4" xfId="0" applyNumberFormat="1"/></cellXfs>'
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>'
    "</styleSheet>"
)


def write_workbook(path: Path, sheet_name: str, sheet: str, strings: Collection[str]) -> None:
    def relationships(targets: dict[str, str]) -> str:
        entries = "".join(
            f'<Relationship Id="rId{number}" Type="{RELATION_NS}/{kind}" Target="{target}"/>'
            for number, (kind, target) in enumerate(targets.items(), 1)
        )
        return (
            f'<Relationships xmlns="{OOXML}/package/2006/relationships">{entries}</Relationships>'
        )

    children = {
        "worksheet": "worksheets/sheet1.xml",
        "styles": "styles.xml",
        "sharedStrings": "sharedStrings.xml",
    }
    media = "application/vnd.openxmlformats-"
    overrides = "".join(
        f'<Override PartName="/xl/{name}" '
        f'ContentType="{media}officedocument.spreadsheetml.{kind}+xml"/>'
        for kind, name in ({"sheet.main": "workbook.xml"} | children).items()
    )
    items = "".join(f"<si><t>{escape(text)}</t></si>" for text in strings)
    parts = {
        "[Content_Types].xml": (
            f'<Types xmlns="{OOXML}/package/2006/content-types">'
            f'<Default Extension="rels" ContentType="{media}package.relationships+xml"/>'
            f'<Default Extension="xml" ContentType="application/xml"/>{overrides}</Types>'
        ),
        "_rels/.rels": relationships({"officeDocument": "xl/workbook.xml"}),
        "xl/workbook.xml": (
            f'<workbook {SHEET_NS} xmlns:r="{RELATION_NS}"><sheets>'
            f'<sheet name="{sheet_name}" sheetId="1" r:id="rId1"/></sheets></workbook>'
        ),
        "xl/_rels/workbook.xml.rels": relationships(children),
        "xl/styles.xml": STYLES,
        "xl/sharedStrings.xml": f'<sst {SHEET_NS} uniqueCount="{len(strings)}">{items}</sst>',
        "xl/worksheets/sheet1.xml": f"<worksheet {SHEET_NS}>{sheet}</worksheet>",
    }
    write_zip(path, ((name, (XML_HEADER + xml).encode()) for name, xml in parts.items()))


def make_budget(src: Source, out: Path) -> None:
    strings: dict[str, int] = {}
    first_serial = (FIRST_DAY - date(1899, 12, 30)).days
    departments, categories, vendors = src.words[:14], src.words[14:94], src.words[94:3094]

    def shared(text: str) -> str:
        return f' t="s"><v>{strings.setdefault(text, len(strings))}</v>'

    # column -> the cell's markup after its reference, or "" for an empty cell
    makers: dict[str, Callable[[int], str]] = {
        "line_id": lambda line: f"><v>{line}</v>",
        "posted": lambda _: f' s="1"><v>{first_serial + src.below(len(DAYS))}</v>',
        "department": lambda _: shared(src.skewed(departments).title()),
        "category": lambda _: shared(src.skewed(categories)),
        "vendor": lambda _: shared(src.skewed(vendors).title()),
        "currency": lambda _: shared(src.skewed(CURRENCIES)),
        "planned": lambda _: f' s="2"><v>{src.money(50_000)}</v>',
        "actual": lambda _: "" if src.chance(0.05) else f' s="2"><v>{src.money(50_000)}</v>',
        "approved": lambda _: f' t="b"><v>{src.chance(0.8):d}</v>',
        "memo": lambda _: "" if src.chance(0.5) else shared(src.text(6)),
    }
    columns = src.shuffled(list(makers))

    def row(number: int, cells: Iterable[str]) -> str:
        body = "".join(
            f'<c r="{letter}{number}"{cell}</c>'
            for letter, cell in zip("ABCDEFGHIJ", cells, strict=True)
            if cell
        )
        return f'<row r="{number}">{body}</row>'

    rows = [row(1, map(shared, columns))]
    for line in range(1, src.scaled(200_000) + 1):
        rows.append(row(line + 1, [makers[column](line) for column in columns]))
    sheet = f'<dimension ref="A1:J{len(rows)}"/><sheetData>{"".join(rows)}</sheetData>'
    write_workbook(out / "budget.xlsx", "Budget", sheet, strings)
