"""From a file's bytes to sheets of numbered rows. The contents decide the format, never the file's name."""

import csv
import io
import json
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import charset_normalizer
from django.utils.translation import gettext as _

from faceapp.accounts.refusal import Refusal
from faceapp.courses.classlists import headings, workbook
from faceapp.courses.classlists.limits import (
    LONGEST_CELL,
    MAX_BYTES,
    MAX_COLUMNS,
    MAX_LINES,
    MAX_MEGABYTES,
    MAX_ROWS,
    SPARE_ROWS,
)

WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
WORKBOOK_SECONDS = 20
SAMPLE_LENGTH = 100_000
# Unlike Unicode, these fit almost any bytes.
GUESSED_ENCODINGS = ("cp1252", "latin_1")
# In order of preference: names hold commas more often than anything else does.
SEPARATORS = "\t;|,"
BULLET = r"(?:\d++[.)]|[•*-]) "


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@dataclass(frozen=True)
class Contents:
    sheets: dict[str, list[Row]]
    # Blank for a workbook.
    encoding: str = ""


def open_file(data: bytes, encoding: str = "") -> Contents:
    if len(data) > MAX_BYTES:
        raise Refusal(_("The file is larger than %(limit)s MB.") % {"limit": MAX_MEGABYTES})
    if data.startswith(WORKBOOK_STARTS):
        return Contents({name: _tidy(rows) for name, rows in _read_workbook(data).items()})
    text, encoding = _decode(data, encoding)
    if re.match(r"\s*+(<[!?]|<html|<table|<meta|%PDF|\{\\rtf|\[?\s*\{\s*\")", text, re.IGNORECASE):
        raise _not_a_table()
    return Contents({"": _read_text(text)}, encoding)


def too_many_rows() -> Refusal:
    return Refusal(_("The file has more than %(limit)s rows.") % {"limit": f"{MAX_ROWS:,}"})


def _not_a_table() -> Refusal:
    return Refusal(
        _("This is not a CSV, TSV, XLSX, XLS or ODS file, or it is damaged. Save it again as XLSX or CSV.")
    )


def _read_workbook(data: bytes) -> dict[str, workbook.Rows]:
    too_large = Refusal(_("The workbook unpacks to too much. Copy the class list into a new one."))
    command = [sys.executable, "-P", "-m", workbook.__name__]
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=WORKBOOK_SECONDS)
    except subprocess.TimeoutExpired:
        raise too_large from None
    if done.returncode == workbook.TOO_LARGE or done.returncode < 0:
        raise too_large
    if done.returncode == workbook.TOO_LONG:
        raise too_many_rows()
    if done.returncode == workbook.LOCKED:
        raise Refusal(_("The workbook has a password. Save a copy without one."))
    if done.returncode:
        raise _not_a_table()
    sheets: dict[str, workbook.Rows] = json.loads(done.stdout)
    return sheets


def _decode(data: bytes, encoding: str) -> tuple[str, str]:
    if not encoding:
        likely = ["utf_8", "utf_16", "utf_16_le", "cp1252"]
        guess = charset_normalizer.from_bytes(data, cp_isolation=likely, threshold=100).best()
        # Any bytes are Latin-1. The names then look garbled, which asks for the right encoding.
        encoding = guess.encoding if guess else "latin_1"
    try:
        text = data.decode(encoding)
    except LookupError:
        raise Refusal(_("There is no encoding called %(name)s.") % {"name": encoding}) from None
    except UnicodeError:
        raise Refusal(_("The file is not in the encoding %(name)s.") % {"name": encoding}) from None
    # A stray one is left to be named with its line.
    if text.count("\0") > 1:
        raise _not_a_table()
    # Old exports end with Ctrl-Z.
    return text.replace("\ufeff", "").rstrip("\x1a"), encoding


def _read_text(text: str) -> list[Row]:
    if max(map(text.count, "\r\n")) > MAX_LINES:
        raise too_many_rows()
    if stated := re.match(r'"?sep=([^"\r\n])"?[^\w\r\n]*(?=[\r\n])', text, re.IGNORECASE):
        return _tidy(_split(text[stated.end() :], stated[1]))
    if len(text) <= SAMPLE_LENGTH and (recipients := _recipients(text)):
        return _tidy(recipients)
    if re.fullmatch(rf"\s*+(?:{BULLET}[^\n]++\s*+)++", text):
        text = re.sub(rf"(?m)^ *{BULLET}", "", text)
    sample = text.lstrip()[:SAMPLE_LENGTH]
    return _tidy(_split(text, max(SEPARATORS, key=lambda separator: _fitness(sample, separator))))


def _recipients(text: str) -> list[tuple[int, list[str]]]:
    """A row for each person, if the text was copied from the "To" line of a message."""
    lines = text.rstrip().splitlines()
    if len(lines) == 1 and "<" not in text:
        between, recipient = r"[,;\s]+", r"[^@]+@[^@]+"
    elif "<" in text:
        between, recipient = r";|(?<=>),", r"[^<>\d\t;]*<[^<>]+>\s*|\s*[^\s,@]+@[^\s,@]+\s*"
    else:
        return []
    found = []
    for number, line in enumerate(lines, 1):
        for piece in filter(str.strip, re.split(between, line)):
            if not re.fullmatch(recipient, piece):
                return []
            found.append((number, [piece]))
    return found


def _fitness(sample: str, separator: str) -> tuple[int, int]:
    """How many headings this separator reveals, then how many lines it cuts into the same number of cells."""
    reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
    rows = list(islice(reader, SPARE_ROWS))
    known = max((headings.count_known(row[:MAX_COLUMNS]) for row in rows), default=0)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    even = max(widths.values(), default=0)
    lone_heading = any(len(row) == 1 and headings.count_known(row) for row in rows[:1]) and known == 1
    # Under one heading, "Family, Given" is one cell.
    return known, 0 if lone_heading and separator == "," else even


def _split(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
    )
    line = 1
    try:
        for cells in reader:
            yield line, cells[:MAX_COLUMNS]
            line = reader.line_num + 1
    except csv.Error:
        raise Refusal(
            _("Line %(line)s: a quotation mark is out of place or never closed, or a cell is far too long.")
            % {"line": line}
        ) from None


def _tidy(lines: Iterable[tuple[int, list[str]]]) -> list[Row]:
    filled = (
        Row(line, [cell.strip()[:LONGEST_CELL] for cell in cells])
        for line, cells in lines
        if "".join(cells).strip()
    )
    rows = list(islice(filled, MAX_ROWS + SPARE_ROWS + 1))
    if len(rows) > MAX_ROWS + SPARE_ROWS:
        raise too_many_rows()
    return rows
