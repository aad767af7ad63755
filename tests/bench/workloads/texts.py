"""The CSV, JSON, XML and YAML workloads."""

import csv
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape, quoteattr

from .source import (
    COUNTRIES,
    CURRENCIES,
    DAYS,
    EVENT_TYPES,
    MB,
    NON_ASCII,
    PLATFORMS,
    Record,
    STATUSES,
    Source,
    XML_HEADER,
    open_text,
    to_json,
    until_size,
    write_json,
)


# --- orders.csv ---------------------------------------------------------------------


def order_rows(src: Source, count: int) -> Iterator[Sequence[object]]:
    """Yield a header and `count` rows."""
    columns = src.shuffled(
        "order_id customer_id email status country city sku quantity unit_price "
        "discount order_date note".split()
    )
    cities = [word.title() for word in src.words[:600] + NON_ASCII]
    first_id, customers = 1 + src.below(2_000_000), max(1, count // 5)
    yield columns
    for number in range(count):
        customer = src.below(customers)
        row = {
            "order_id": first_id + number,
            "customer_id": customer + 1,
            "email": "" if src.chance(0.02) else src.email(customer),
            "status": src.skewed(STATUSES),
            "country": src.skewed(COUNTRIES),
            "city": src.skewed(cities),
            "sku": f"K-{src.below(50_000):05}",
            "quantity": 1 + src.below(12),
            "unit_price": f"{src.money(900):.2f}",
            "discount": "" if src.chance(0.6) else f"0.{src.below(40):02}",
            "order_date": src.pick(DAYS),
            "note": "" if src.chance(0.35) else src.text(6),
        }
        yield [row[column] for column in columns]


def make_orders(src: Source, out: Path) -> None:
    with open_text(out / "orders.csv") as file:
        csv.writer(file, lineterminator="\n").writerows(order_rows(src, src.scaled(1_000_000)))


# --- events.json, events.jsonl and their schemas --------------------------------------


def event_maker(src: Source) -> Callable[[int], Record]:
    keys = src.shuffled(
        "id uuid type timestamp user device items amount currency tags note".split()
    )
    tags = src.words[:200]

    def make(number: int) -> Record:
        person, digits = src.below(200_000), f"{src.rng.getrandbits(128):032x}"
        event = {
            "id": number,
            "uuid": f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:]}",
            "type": src.skewed(EVENT_TYPES),
            "timestamp": src.timestamp(),
            "user": {
                "id": person + 1,
                "email": src.email(person),
                "verified": src.chance(0.8),
                "location": {
                    "country": src.skewed(COUNTRIES),
                    "lat": (src.below(1_800_000) - 900_000) / 10_000,
                    "lon": (src.below(3_600_000) - 1_800_000) / 10_000,
                },
            },
            "device": {
                "platform": src.skewed(PLATFORMS),
                "version": f"{src.below(18)}.{src.below(10)}.{src.below(30)}",
            },
            "items": [
                {
                    "sku": f"K-{src.below(50_000):05}",
                    "quantity": 1 + src.below(9),
                    "price": src.money(900),
                }
                for _ in range(src.below(5))
            ],
            "amount": src.money(3000),
            "currency": src.skewed(CURRENCIES),
            "tags": src.rng.sample(tags, src.below(4)),
            "note": None if src.chance(0.3) else src.text(14),
        }
        if not event["tags"]:
            del event["tags"]
        return {key: event[key] for key in keys if key in event}

    return make


def event_definitions() -> dict[str, Record]:
    def closed(optional: Sequence[str] = (), **properties: Record) -> Record:
        return {
            "type": "object",
            "required": [key for key in properties if key not in optional],
            "properties": properties,
            "additionalProperties": False,
        }

    def ref(name: str) -> Record:
        return {"$ref": f"#/definitions/{name}"}

    def matching(pattern: str) -> Record:
        return {"type": "string", "pattern": pattern}

    return {
        "id": {"type": "integer", "minimum": 1},
        "money": {"type": "number", "minimum": 0},
        "location": closed(
            country=matching("^[A-Z]{2}$"),
            lat={"type": "number", "minimum": -90, "maximum": 90},
            lon={"type": "number", "minimum": -180, "maximum": 180},
        ),
        "user": closed(
            id=ref("id"),
            email=matching(r"^[a-z0-9._]+@[a-z0-9.-]+\.[a-z]{2,}$"),
            verified={"type": "boolean"},
            location=ref("location"),
        ),
        "item": closed(
            sku=matching("^K-[0-9]{5}$"),
            quantity={"type": "integer", "minimum": 1, "maximum": 99},
            price=ref("money"),
        ),
        "event": closed(
            optional=["tags", "note"],
            id=ref("id"),
            uuid=matching("^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$"),
            type={"enum": EVENT_TYPES},
            timestamp=matching("^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}Z$"),
            user=ref("user"),
            device=closed(platform={"enum": PLATFORMS}, version={"type": "string", "minLength": 5}),
            items={"type": "array", "maxItems": 50, "items": ref("item")},
            amount=ref("money"),
            currency={"enum": CURRENCIES},
            tags={"type": "array", "uniqueItems": True, "items": {"type": "string"}},
            note={"type": ["string", "null"], "maxLength": 500},
        ),
    }


def make_events(src: Source, out: Path) -> None:
    event = event_maker(src)
    with open_text(out / "events.json") as array, open_text(out / "events.jsonl") as lines:
        separator = "[\n"
        for line in until_size(src.scaled(100 * MB), lambda number: to_json(event(number))):
            array.write(separator + line)
            lines.write(line + "\n")
            separator = ",\n"
        array.write("\n]\n")

    draft = {"$schema": "http://json-schema.org/draft-07/schema#"}
    definitions = event_definitions()
    array_schema = {"type": "array", "items": {"$ref": "#/definitions/event"}}
    write_json(out / "events.schema.json", draft | array_schema | {"definitions": definitions})
    event_schema = definitions.pop("event")
    write_json(out / "event.schema.json", draft | event_schema | {"definitions": definitions})


# --- broken.json --------------------------------------------------------------------


def sloppy_json(src: Source, value: Any, indent: str) -> str:
    """Render `value` with the mistakes people make, each of which has one right repair."""
    if isinstance(value, str) and src.chance(0.25):
        return "'" + to_json(value)[1:-1].replace('\\"', '"') + "'"
    if not value or not isinstance(value, dict | list):
        return to_json(value)

    inner = indent + "  "
    if isinstance(value, dict):
        opening, ending = "{", "}"
        entries = [
            f"{key if src.chance(0.2) else sloppy_json(src, key, inner)}: "
            + sloppy_json(src, item, inner)
            for key, item in value.items()
        ]
    else:
        opening, ending = "[", "]"
        entries = [sloppy_json(src, item, inner) for item in value]
    if src.chance(0.1):
        opening += src.pick([" // {}", " /* {} */"]).format(src.phrase(5))
    body = ",\n".join(inner + entry for entry in entries) + ("," if src.chance(0.2) else "")
    return f"{opening}\n{body}\n{indent}{ending}"


def make_broken(src: Source, out: Path) -> None:
    event = event_maker(src)
    expected: list[Record] = []

    def entry(number: int) -> str:
        expected.append(event(number))
        return f"  {sloppy_json(src, expected[-1], '  ')},\n"

    with open_text(out / "broken.json") as file:
        file.writelines(["[\n", *until_size(src.scaled(5 * MB), entry), "]\n"])
    write_json(out / "broken.expected.json", expected)


# --- catalog.xml --------------------------------------------------------------------

CATALOG_OPEN = XML_HEADER + '<catalog xmlns="urn:example:catalog" xmlns:inv="urn:example:stock">\n'
CATALOG_CLOSE = "</catalog>\n"


def product_maker(src: Source) -> Callable[[int], str]:
    order = src.shuffled(range(6))
    categories = src.words[:60]

    def make(number: int) -> str:
        tags = "".join(f"<tag>{src.skewed(src.words)}</tag>" for _ in range(src.below(5)))
        text = src.text(40)
        description = f"<![CDATA[<p>{text}</p>]]>" if src.chance(0.1) else escape(text)
        children = [
            f"<name>{escape(src.text(4))}</name>",
            f'<price currency="{src.skewed(CURRENCIES)}">{src.money(900):.2f}</price>',
            f"<description>{description}</description>",
            f"<tags>{tags}</tags>",
            f'<inv:stock site={quoteattr(src.text(2))} count="{src.below(500)}"/>',
            f"<updated>{src.timestamp()}</updated>",
        ]
        comment = f"  <!-- {src.phrase(6)} -->\n" if src.chance(0.03) else ""
        body = "".join(f"    {children[index]}\n" for index in order)
        attributes = f'id="p{number}" category="{src.skewed(categories)}"'
        return f"{comment}  <product {attributes}>\n{body}  </product>\n"

    return make


def make_catalog(src: Source, out: Path) -> None:
    with open_text(out / "catalog.xml") as file:
        file.write(CATALOG_OPEN)
        file.writelines(until_size(src.scaled(50 * MB), product_maker(src)))
        file.write(CATALOG_CLOSE)


# --- config.yaml --------------------------------------------------------------------


def make_config(src: Source, out: Path) -> None:
    order = src.shuffled(range(8))

    def service(number: int) -> str:
        ports = ", ".join(str(1024 + src.below(60_000)) for _ in range(1 + src.below(3)))
        variables = "".join(
            f"\n      - name: {src.pick(src.words).upper()}\n        value: {to_json(src.text(5))}"
            for _ in range(1 + src.below(4))
        )
        entries = [
            f"image: {src.pick(src.domains)}/{src.pick(src.words)}:v{src.below(9)}.{src.below(40)}",
            f"replicas: {1 + src.below(12)}" + (f"  # {src.phrase(4)}" if src.chance(0.2) else ""),
            f"enabled: {to_json(src.chance(0.9))}",
            f"ports: [{ports}]",
            f"env:{variables}",
            f"limits:\n      cpu: {(1 + src.below(16)) / 4}\n      memory: {64 << src.below(7)}Mi",
            f"description: |\n      {src.phrase(10)}\n      {src.phrase(10)}",
            "retry: "
            + ("*retry" if src.chance(0.7) else f"{{attempts: {src.below(9)}, delay: null}}"),
        ]
        body = "".join(f"    {entries[index]}\n" for index in order)
        return f"  - name: {src.pick(src.words)}-{number}\n{body}"

    with open_text(out / "config.yaml") as file:
        file.write("version: 3\ndefault_retry: &retry\n  attempts: 3\n  delay: 1.5\nservices:\n")
        file.writelines(until_size(src.scaled(5 * MB), service))
