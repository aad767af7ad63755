"""Writes the C++ tables that lexicon.hpp declares.

usage: compile_words.py OUTPUT FAKER_JSON HUNSPELL_FOLDER SCOWL_FOLDER WORDS_TOML...
"""
import collections
import json
import re
import sys
import tomllib
import unicodedata
from pathlib import Path

LETTER_COUNT = 0x2000
# Letters whose accent Unicode does not take apart.
PLAIN = {"ł": "l", "ø": "o", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "ı": "i"}
SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
CASES = {"Ll": "lower", "Lu": "upper", "Lt": "upper", "Lo": "caseless", "Mc": "caseless"}


def case_of(letter: str) -> str:
    category = unicodedata.category(letter)
    if letter in "ªº":
        return "none"
    return "lower" if category == "Mn" else CASES.get(category, "none")


def fold_letter(letter: str) -> str:
    if letter.isascii() and letter.isdigit():
        return letter
    if ord(letter) >= LETTER_COUNT:
        return letter if letter.isalpha() else ""
    if case_of(letter) == "none":
        return ""
    parts = unicodedata.normalize("NFD", letter.casefold())
    plain = "".join(PLAIN.get(part, part) for part in parts if unicodedata.category(part) != "Mn")
    return plain if len(plain.encode()) <= 3 else letter


FOLDED = [fold_letter(chr(point)) for point in range(LETTER_COUNT)]


def fold(term: str) -> str:
    return "".join(FOLDED[ord(c)] if ord(c) < LETTER_COUNT else fold_letter(c) for c in term)


def hash_of(folded: str) -> int:
    value = 0xCBF29CE484222325
    for byte in folded.encode():
        value = (value ^ byte) * 0x100000001B3 & 0xFFFFFFFFFFFFFFFF
    return value


def hunspell_words(folder: Path) -> set[str]:
    """Each stem of a Hunspell dictionary, with the suffixes and prefixes that its flags allow."""
    affixes = collections.defaultdict(list)
    for line in (folder / "index.aff").read_text("utf-8").splitlines():
        if len(fields := line.split()) == 5:
            affixes[fields[0], fields[1]].append(fields[2:])
    words = set()
    for entry in (folder / "index.dic").read_text("utf-8").split():
        stem, _, flags = entry.partition("/")
        forms = {stem} | {stem.removesuffix(cut) + suffix for flag in flags
                          for cut, suffix, ending in affixes["SFX", flag]
                          if re.search(ending + "$", stem)}
        words |= forms | {prefix + form for flag in flags for _, prefix, _ in affixes["PFX", flag]
                          for form in forms}
    return words


def english_words(hunspell: Path, scowl: Path) -> set[str]:
    """SCOWL up to its size 50: a rarer word is as likely to be a name. The lists by size lack
    names and abbreviations, which the Hunspell dictionary of size 60 has."""
    def sized(*sizes: int) -> set[str]:
        return {word for size in sizes for spelling in ("english", "american", "british")
                for word in json.loads((scowl / f"{spelling}-words-{size}.json").read_bytes())}

    return hunspell_words(hunspell) - sized(55, 60) | sized(10, 20, 35, 40, 50)


def read_lists(faker: str, dictionary: set[str], word_files: list[str]) -> dict[str, set[str]]:
    lists: dict[str, set[str]] = collections.defaultdict(set)

    def add(name: str, terms: list[str]) -> None:
        for term in terms:
            lists[name] |= {fold(term), fold(term.lower().translate(SPELLED_OUT))} - {""}

    for name, terms in json.loads(Path(faker).read_text("utf-8")).items():
        add(name, terms)
    # Another language's ordinary word must not hide a name.
    lists["ordinary"] -= lists["first_name"] | lists["last_name"]
    words = [word for word in dictionary if "'" not in word]
    lists["ordinary"] |= {fold(word) for word in words if word.islower()}
    lists["proper"] |= {fold(word) for word in words if word.istitle()}
    for path in word_files:
        for name, text in tomllib.loads(Path(path).read_text("utf-8")).items():
            add(name, text.split(","))
            phrases = [re.findall(r"\w+", term) for term in text.split(",")]
            add("phrase_end", [phrase[-1] for phrase in phrases if len(phrase) > 1])
    lists["ordinary"] -= lists.pop("rarely_ordinary")
    return lists


def letter_row(point: int) -> str:
    folded = ",".join(f"'\\x{byte:x}'" for byte in FOLDED[point].encode())
    return f"{{Case::{case_of(chr(point))},{{{folded}}}}}"


def source_of(lists: dict[str, set[str]]) -> str:
    names_of: dict[str, list[str]] = collections.defaultdict(list)
    for name in sorted(lists):
        for word in sorted(lists[name]):
            names_of[word].append(f"list::{name}")
    slots = [0] * (1 << (len(names_of) * 3 // 2).bit_length())
    sets: dict[str, int] = {}
    for word, names in names_of.items():
        value = hash_of(word)
        at = (value * 0x9E3779B97F4A7C15 >> 40) % len(slots)
        while slots[at]:
            at = (at + 1) % len(slots)
        slots[at] = value & ~0xFFFF | sets.setdefault("|".join(names), len(sets))
    rows = ",\n".join
    letters = rows(map(letter_row, range(LETTER_COUNT)))
    named = rows(f'{{"{name}", list::{name}}}' for name in sorted(lists.keys() - {"phrase_end"}))
    return f"""#include "detect/lexicon.hpp"
namespace assay::detect::compiled {{
using Case = Letter::Case;
const std::array<Letter, {LETTER_COUNT}> letters{{{{{letters}}}}};
const uint64_t slot_data[]{{{rows(map(hex, slots))}}};
const Lists set_data[]{{{rows(sets)}}};
constexpr NamedList name_data[]{{{named}}};
constinit const std::span<const uint64_t> slots{{slot_data}};
constinit const std::span<const Lists> list_sets{{set_data}};
constinit const std::span<const NamedList> named_lists{{name_data}};
}}
"""


if __name__ == "__main__":
    english = english_words(Path(sys.argv[3]), Path(sys.argv[4]))
    Path(sys.argv[1]).write_text(source_of(read_lists(sys.argv[2], english, sys.argv[5:])))
