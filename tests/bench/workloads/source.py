"""Seeded values, and what all the workloads share."""

import csv
import io
import itertools
import json
import random
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import Any, TextIO, TypeVar

T = TypeVar("T")
Record = dict[str, Any]

MB = 1_000_000
FIRST_DAY = date(2021, 1, 1)
DAYS = [(FIRST_DAY + timedelta(n)).isoformat() for n in range(1461)]
STATUSES = ["paid", "shipped", "delivered", "pending", "cancelled", "refunded"]
COUNTRIES = ["US", "DE", "GB", "FR", "JP", "BR", "IN", "CA", "ES", "PL", "SE", "MX"]
CURRENCIES = ["USD", "EUR", "GBP", "JPY"]
EVENT_TYPES = ["view", "click", "search", "add_to_cart", "purchase", "refund", "login"]
PLATFORMS = ["android", "ios", "windows", "macos", "linux"]
NON_ASCII = ["café", "Zürich", "São", "Łódź", "東京", "данные", "Ελλάδα", "서울", "🙂"]
XML_HEADER = '<?xml version="1.0" encoding="UTF-8"?>\n'

to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class Source:
    """Seeded values and text. Each workload has its own, so it can be made alone."""

    def __init__(self, seed: int, name: str, scale: float) -> None:
        self.rng = random.Random(f"{seed}:{name}")
        self.random = self.rng.random
        self.scale = scale
        self.width = self.rng.uniform(0.8, 1.2)
        self.words = list(dict.fromkeys(self._invent_word() for _ in range(8000)))
        self.domains = [f"{word}.example" for word in self.words[:40]]
        zipf = list(itertools.accumulate(1 / (n + 2) for n in range(len(self.words))))
        self._prose = self.rng.choices(self.words, cum_weights=zipf, k=200_000)

    def _invent_word(self) -> str:
        syllables = max(1, round(self.rng.uniform(1, 3.6) * self.width))
        word = "".join(self.pick("bcdfghklmnprstvz") + self.pick("aeiou") for _ in range(syllables))
        return word + self.pick(["", "", "k", "r", "t"])

    def scaled(self, count: int) -> int:
        return max(1, round(count * self.scale))

    def below(self, limit: int) -> int:
        return int(self.random() * limit)

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def pick(self, items: Sequence[T]) -> T:
        return items[int(self.random() * len(items))]

    def skewed(self, items: Sequence[T]) -> T:
        """Pick an item, favouring the early ones."""
        return items[int(self.random() ** 2 * len(items))]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return self.rng.sample(items, len(items))

    def money(self, limit: int) -> float:
        return (1 + int(self.random() ** 2 * limit * 100)) / 100

    def timestamp(self) -> str:
        return f"{self.pick(DAYS)}T{self.below(24):02}:{self.below(60):02}:{self.below(60):02}Z"

    def email(self, person: int) -> str:
        word = self.words[person % len(self.words)]
        return f"{word}{person % 97}@{self.domains[person % len(self.domains)]}"

    def phrase(self, most_words: int) -> str:
        start = self.below(len(self._prose) - most_words)
        return " ".join(self._prose[start : start + 1 + self.below(most_words)])

    def text(self, most_words: int) -> str:
        """A phrase that at times holds a comma, a quote, a newline or non-ASCII text."""
        phrase, roll = self.phrase(most_words), self.random()
        if roll < 0.70:
            return phrase
        word = self.pick(self.words)
        if roll < 0.82:
            return f"{word}, {phrase}"
        if roll < 0.93:
            return f"{phrase} {self.pick(NON_ASCII)}"
        if roll < 0.97:
            return f'{phrase} & "{word}"'
        return f"{phrase}\n{word}"


def open_text(path: Path) -> TextIO:
    return path.open("w", encoding="utf-8", newline="")


def write_json(path: Path, value: Any) -> None:
    path.write_bytes((json.dumps(value, ensure_ascii=False, indent=2) + "\n").encode())


def until_size(size: int, make: Callable[[int], str]) -> Iterator[str]:
    """Yield make(1), make(2), ... until they add up to `size` characters."""
    for number in itertools.count(1):
        piece = make(number)
        yield piece
        size -= len(piece)
        if size <= 0:
            return


def write_zip(target: Path | io.BytesIO, members: Iterable[tuple[str, bytes]]) -> None:
    with zipfile.ZipFile(target, "w") as archive:
        for name, data in members:
            info = zipfile.ZipInfo(name, (2024, 1, 1, 0, 0, 0))
            info.external_attr = 0o644 << 16
            archive.writestr(info, data, zipfile.ZIP_DEFLATED, 6)


def csv_line(row: Sequence[object]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerow(row)
    return buffer.getvalue()
