"""Finding the header among a sheet's rows, and sampling the columns under it."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import zip_longest

from django.utils.translation import gettext as _

from faceapp.courses.classlists.files import Row
from faceapp.courses.classlists.headings import kinds_named, meaning_of
from faceapp.courses.classlists.limits import SPARE_ROWS
from faceapp.courses.classlists.vocabulary import Kind

SAMPLED_ROWS = 300
FULL_NAMES = {Kind.FULL, Kind.FULL_REVERSED}
NAMES = {Kind.GIVEN, Kind.FAMILY} | FULL_NAMES

is_address = re.compile(r".*\S@\S+\.\w").match
is_number = re.compile(r"""[#'="]*[A-Za-z_/-]{0,8}\d[\w/-]*(\.0)?"?""").fullmatch
is_name = re.compile(r"[^\W\d][^\d@]*").fullmatch


@dataclass
class Column:
    index: int
    heading: str
    # Its first filled cells, by line.
    sample: dict[int, str]
    kind: Kind = Kind.IGNORE

    def __str__(self) -> str:
        return f"“{self.heading}”" if self.heading else _("column %(number)s") % {"number": self.index + 1}

    @property
    def examples(self) -> list[str]:
        return list(self.sample.values())[:3]

    def mostly(self, test: Callable[[str], object]) -> bool:
        return 2 * sum(bool(test(value)) for value in self.sample.values()) > len(self.sample)

    def mostly_differs(self) -> bool:
        return 2 * len(set(self.sample.values())) > len(self.sample)

    def counts_rows(self) -> bool:
        numbers = [value.rstrip(".") for value in self.sample.values() if value[0].isdigit()]
        return bool(numbers) and numbers == [str(number) for number in range(1, len(numbers) + 1)]


@dataclass
class Table:
    header: Row | None
    above: list[Row]
    body: list[Row]
    columns: list[Column]
    questions: list[str] = field(default_factory=list)

    def holding(self, *kinds: Kind) -> list[Column]:
        return [column for column in self.columns if column.kind in kinds]


def find_table(rows: list[Row]) -> Table:
    above, header, body = _cut_at_header(rows)
    sampled = body[:SAMPLED_ROWS] + body[SAMPLED_ROWS :: 1 + len(body) // SAMPLED_ROWS]
    columns = [
        Column(
            index,
            " ".join(header.cell(index).split()) if header else "",
            {row.line: row.cell(index) for row in sampled if row.cell(index)},
        )
        for index in range(max(len(row.cells) for row in [*rows[:SPARE_ROWS], *sampled]))
    ]
    return Table(header, above, body, columns)


def _cut_at_header(rows: list[Row]) -> tuple[list[Row], Row | None, list[Row]]:
    at = _header_index(rows[:SPARE_ROWS])
    if at is None:
        start = 1 if _has_a_title(rows) else 0
        return rows[:start], None, rows[start:]
    # A header may take two rows, with "Name" over "First" and "Last". The lower one is the more exact.
    for top in (at, at - 1):
        pair = rows[max(top, 0) : top + 2]
        if len(pair) == 2 and all(map(is_header, pair)) and _interlock(*pair):
            cells = [
                lower or upper for upper, lower in zip_longest(pair[0].cells, pair[1].cells, fillvalue="")
            ]
            return rows[:top], Row(pair[0].line, cells), rows[top + 2 :]
    return rows[:at], rows[at], rows[at + 1 :]


def _has_a_title(rows: list[Row]) -> bool:
    """Words alone on the first line, which an empty line sets apart from an unbroken list."""
    if len(rows) < 3 or _filled(rows[0]) > 1 or any(map(is_data, rows[0].cells)):
        return False
    return rows[1].line - rows[0].line > 1 and rows[-1].line - rows[1].line == len(rows) - 2


def _interlock(upper: Row, lower: Row) -> bool:
    return any(meaning_of(cell) and not lower.cell(index) for index, cell in enumerate(upper.cells))


def is_header(row: Row) -> bool:
    return not any(map(is_data, row.cells)) and len(kinds_named(row.cells)) > 1


def is_data(cell: str) -> bool:
    return bool(is_address(cell)) or (cell.isdigit() and len(cell) > 4)


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _header_index(rows: list[Row]) -> int | None:
    scores = [len(kinds_named(row.cells)) if is_header(row) else 0 for row in rows]
    if any(scores):
        return scores.index(max(scores))
    # With one known heading or none, only the first row of full width can be the header.
    usual = Counter(map(_filled, reversed(rows))).most_common(1)[0][0]
    at = next(index for index, row in enumerate(rows) if _filled(row) >= usual)
    if usual == 1:
        return next((index for index, row in enumerate(rows[:5]) if _is_lone_heading(row)), None)
    first, others = rows[at], rows[at + 1 :]
    if any(map(is_data, first.cells)) or any(map(is_number, first.cells)):
        return None
    differs = others and all(
        any(map(is_data, row.cells)) or any(map(is_number, row.cells)) for row in others[:3]
    )
    return at if differs or kinds_named(first.cells) & NAMES else None


def _is_lone_heading(row: Row) -> bool:
    return _filled(row) == 1 and len(kinds_named(row.cells)) == 1
