"""Reading the text files that label a set of pictures, as editors and spreadsheets save them."""

import csv
import io
import math
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from charset_normalizer import from_bytes
from django.core.management import CommandError

from faceapp.evaluation import terminal
from faceapp.vision.geometry import Box

SEPARATORS = ",;\t|"


class Pair(NamedTuple):
    first: Path
    second: Path
    fold: int

    @property
    def same_person(self) -> bool:
        return self.first.parent == self.second.parent


def read_pairs(file: Path) -> list[Pair]:
    """LFW's format: the number of folds and of each fold's matched pairs, then one pair a line."""
    split = enumerate((re.findall(rf'[^\s"{SEPARATORS}]+', line) for line in _text(file).splitlines()), 1)
    (_, header), *rows = [(number, words) for number, words in split if words] or [(1, [])]
    if len(header) != 2 or not all(map(str.isdecimal, header)):
        raise CommandError(f"{file} must start with the number of folds and their size, such as 10 300.")
    folds, size = map(int, header)
    pairs = []
    for index, (number, words) in enumerate(rows):
        match words:
            case [name, one, other] if (one + other).isdecimal():
                photos = (name, one), (name, other)
            case [name, one, stranger, other] if (one + other).isdecimal():
                photos = (name, one), (stranger, other)
            case _:
                raise CommandError(f"{file}, line {number}: a pair is NAME 1 2, or NAME 1 OTHER_NAME 2.")
        first, second = (file.parent / person / f"{person}_{int(photo):04}.jpg" for person, photo in photos)
        pairs.append(Pair(first, second, index * folds // len(rows)))
    if not 2 <= folds <= len(pairs) or len({pair.same_person for pair in pairs}) < 2:
        raise CommandError(f"{file} needs two or more folds, with matched and mismatched pairs.")
    if len(pairs) != 2 * folds * size:
        terminal.warn(f"{file} holds {len(pairs):,} pairs, but its first line promises {2 * folds * size:,}.")
    return pairs


def read_boxes(file: Path) -> dict[Path, list[Box]]:
    """The labelled faces of each photo."""
    boxes: dict[Path, list[Box]] = {}
    for number, row in _rows(file, "file", *Box._fields):
        try:
            box = Box(*(float(row[field].replace(",", ".")) for field in Box._fields))
        except ValueError as error:
            raise CommandError(f"{file}, line {number}: {error}.") from error
        if _may_be_thousands([row[field] for field in Box._fields]) or not math.isfinite(sum(box)):
            raise CommandError(f"{file}, line {number}: write plain numbers, such as 1234 or 12.5.")
        boxes.setdefault(file.parent / row["file"], []).append(box)
    return boxes


def _may_be_thousands(numbers: list[str]) -> bool:
    """1,234 and 1.234 may be a thousand or about one. A plain fraction with that mark settles it."""
    by_mark = ([number for number in numbers if mark in number] for mark in ".,")
    return any(own and all(re.fullmatch(r"[1-9]\d?.\d{3}", number) for number in own) for own in by_mark)


def read_groups(file: Path) -> dict[str, dict[str, str]]:
    """Each person's group under every grouping, in lower case. Names are `composed`."""
    groups: dict[str, dict[str, str]] = {}
    for number, row in _rows(file, "person"):
        person = row.pop("person")
        if not row:
            raise CommandError(f"{file} needs a column for each grouping, such as gender, beside `person`.")
        own = {grouping: " ".join(group.casefold().split()) for grouping, group in row.items()}
        if groups.setdefault(person, own) != own:
            raise CommandError(f"{file}, line {number}: {person} is listed before, in other groups.")
    return groups


def composed(text: str) -> str:
    """macOS spells a folder's accents apart from their letters, and a spreadsheet does not."""
    return unicodedata.normalize("NFC", text)


def _rows(file: Path, *required: str) -> list[tuple[int, dict[str, str]]]:
    """Each row's line, and its cells by lower-case heading."""
    headings, lines = _table(file, required)
    if not lines:
        raise CommandError(f"{file} has no rows under its header.")
    named = list(filter(None, headings))
    if len(set(named)) < len(named):
        raise CommandError(f"{file} has two columns with one heading.")
    rows = []
    for number, cells in lines:
        if any(cells[len(headings) :]):
            raise CommandError(f"{file}, line {number}: there are more cells than headings.")
        row = dict.fromkeys(headings, "") | dict(zip(headings, cells, strict=False))
        row.pop("", None)
        if not row[required[0]]:
            raise CommandError(f"{file}, line {number}: the {required[0]} is missing.")
        rows.append((number, row))
    return rows


def _table(file: Path, required: tuple[str, ...]) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """The header is the first line that some separator cuts into the required headings."""
    text = composed(_text(file))
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        try:
            lines = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
        except csv.Error as error:
            raise CommandError(f"{file} is not a CSV file: {error}.") from error
        for start, (_, header) in enumerate(lines):
            headings = [cell.lower() for cell in header]
            if set(required) <= set(headings):
                return headings, [(n, cells) for n, cells in lines[start:] if any(cells) and cells != header]
    raise CommandError(f"{file} must be a CSV file with a header of {', '.join(required)}.")


def _text(file: Path) -> str:
    likely = ["utf_8", "utf_16", "utf_16_le", "cp1252"]
    text = str(from_bytes(file.read_bytes(), cp_isolation=likely, threshold=100).best() or "")
    return text.replace("\ufeff", "").rstrip("\x1a")
