"""Finding the header and deciding what each column holds. Where that is open to doubt, it asks."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from faceapp.courses.classlists.files import Row
from faceapp.courses.classlists.headings import SOMEONE_ELSE, Kind, Rank, count_known, meaning_of, plain
from faceapp.courses.classlists.limits import SPARE_ROWS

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
        return 2 * sum(bool(test(value[:300])) for value in self.sample.values()) > len(self.sample)

    def counts_rows(self) -> bool:
        numbers = [value.rstrip(".") for value in self.sample.values() if value[0].isdigit()]
        return numbers == [str(number) for number in range(1, len(numbers) + 1)]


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
    at = _header_index(rows[:SPARE_ROWS])
    header, above, body = (None, [], rows) if at is None else (rows[at], rows[:at], rows[at + 1 :])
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


def guess_columns(table: Table) -> None:
    if table.header and count_known(table.header.cells):
        _by_headings(table)
    else:
        _by_contents(table)


def set_columns(table: Table, kinds: Sequence[Kind]) -> None:
    """Take the teacher's word for what the columns hold."""
    for column, kind in zip(table.columns, kinds, strict=False):
        column.kind = kind
    for kind, count in Counter(kinds).items():
        if count > 1 and kind != Kind.IGNORE:
            table.questions.append(_("Only one column can be “%(kind)s”.") % {"kind": kind.label})


def is_header(row: Row) -> bool:
    return not any(map(_is_data, row.cells)) and count_known(row.cells) > 1


def _is_data(cell: str) -> bool:
    return bool(is_address(cell[:300])) or (cell.isdigit() and len(cell) > 4)


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _header_index(rows: list[Row]) -> int | None:
    scores = [count_known(row.cells) if is_header(row) else 0 for row in rows]
    if any(scores):
        return scores.index(max(scores))
    # With one known heading or none, only the first row of full width can be the header.
    usual = Counter(map(_filled, reversed(rows))).most_common(1)[0][0]
    at = next(index for index, row in enumerate(rows) if _filled(row) >= usual)
    if usual == 1:
        return next((index for index, row in enumerate(rows[:5]) if _is_lone_heading(row)), None)
    first, others = rows[at], rows[at + 1 :]
    if any(map(_is_data, first.cells)) or any(map(is_number, first.cells)):
        return None
    differs = others and all(
        any(map(_is_data, row.cells)) or any(map(is_number, row.cells)) for row in others[:3]
    )
    named = any(meaning and meaning[0] in NAMES for meaning in map(meaning_of, first.cells))
    return at if differs or named else None


def _is_lone_heading(row: Row) -> bool:
    return _filled(row) == 1 and count_known(row.cells) == 1


def _by_headings(table: Table) -> None:
    found: dict[Kind, list[tuple[Rank, Column]]] = defaultdict(list)
    for column in table.columns:
        if meaning := meaning_of(column.heading):
            found[meaning[0]].append((meaning[1], column))
    words = {plain(column.heading) for column in table.columns}
    found[Kind.STUDENT_ID] = _student_numbers(table, found[Kind.STUDENT_ID], words)
    found[Kind.EMAIL] = [
        (rank, column)
        for rank, column in found[Kind.EMAIL]
        if column.mostly(is_address)
        or (rank == Rank.SURE)
        or (rank == Rank.LIKELY and "@" in str(column.sample))
    ]
    found[Kind.FULL] = [(rank, column) for rank, column in found[Kind.FULL] if _names_people(rank, column)]
    for kind, candidates in found.items():
        _choose(table, kind, [(rank, column) for rank, column in candidates if column.sample])
    _settle_names(table)
    _ask_about_the_unknown(table)
    if "sourcedid" in words and not table.holding(Kind.ROLE):
        table.questions.append(_("This OneRoster file does not say who is a student. Is everyone in it one?"))


def _names_people(rank: Rank, column: Column) -> bool:
    """A column headed "Student" may hold numbers or addresses."""
    return rank != Rank.VAGUE or not (column.mostly(is_number) or column.mostly(is_address))


def _student_numbers(
    table: Table, candidates: list[tuple[Rank, Column]], words: set[str]
) -> list[tuple[Rank, Column]]:
    """Student numbers hold across the school, so no row's number or system's key may pass for one."""
    named = [(rank, column) for rank, column in candidates if rank < Rank.VAGUE]
    # In a Canvas export, "ID" is Canvas's own, even where the school's number is missing.
    if named or "sisloginid" in words or {"student", "id", "section"} <= words:
        return named
    kept = []
    for rank, column in candidates:
        short = column.counts_rows() or column.mostly(lambda value: len(value) < 3)
        if short and "id" not in plain(column.heading):
            continue
        if short and column.sample:
            table.questions.append(_("Does %(column)s hold student numbers?") % {"column": column})
        kept.append((rank, column))
    return kept


def _choose(table: Table, kind: Kind, candidates: list[tuple[Rank, Column]]) -> None:
    if not candidates:
        return
    top = min(rank for rank, _column in candidates)
    best, *rivals = [column for rank, column in candidates if rank == top]
    best.kind = kind
    if rival := next((column for column in rivals if column.sample != best.sample), None):
        table.questions.append(
            _("Which column is “%(kind)s”: %(one)s or %(other)s?")
            % {"kind": kind.label, "one": best, "other": rival}
        )


def _settle_names(table: Table) -> None:
    """Beside "Vorname", "Name" is the family name. Beside "Apellidos", "Nombre" is the given name."""
    parts, wholes = table.holding(Kind.GIVEN, Kind.FAMILY), table.holding(*FULL_NAMES)
    for spare in wholes if len(parts) == 2 else wholes[1:]:
        spare.kind = Kind.IGNORE
    if len(parts) == 1 and wholes:
        part, whole = parts[0], wholes[0]
        repeats = sum(value in whole.sample.get(line, "") for line, value in part.sample.items())
        if 2 * repeats <= len(part.sample) and not whole.mostly(lambda value: "," in value):
            whole.kind = Kind.FAMILY if part.kind == Kind.GIVEN else Kind.GIVEN
        elif (meaning := meaning_of(part.heading)) and meaning[1] == Rank.VAGUE:
            part.kind = Kind.IGNORE


def _ask_about_the_unknown(table: Table) -> None:
    """A column under a strange heading may be just the one that is missing."""
    strange = [
        column
        for column in table.holding(Kind.IGNORE)
        if not SOMEONE_ELSE.search(plain(column.heading)) and len(set(column.sample.values())) > 1
    ]
    unknown = [column for column in strange if not meaning_of(column.heading)]
    has_names = table.holding(*FULL_NAMES) or len(table.holding(Kind.GIVEN, Kind.FAMILY)) == 2
    for kind, missing, suspects in [
        (Kind.EMAIL, not table.holding(Kind.EMAIL), [each for each in strange if each.mostly(is_address)]),
        (Kind.STUDENT_ID, not table.holding(Kind.STUDENT_ID), list(filter(_looks_like_numbers, unknown))),
        (Kind.IGNORE, not has_names, [each for each in unknown if each.mostly(is_name)]),
    ]:
        if missing and suspects:
            suspects[0].kind = kind
            table.questions.append(_("What does %(column)s hold?") % {"column": suspects[0]})


def _looks_like_numbers(column: Column) -> bool:
    values = list(column.sample.values())
    dated = re.compile(r"\d{1,4}[-/]\d\d?[-/]\d{1,4}").match
    unique = 2 * len(set(values)) > len(values)
    return unique and column.mostly(lambda value: len(value) > 3 and is_number(value) and not dated(value))


def _by_contents(table: Table) -> None:
    filled = [column for column in table.columns if column.sample]
    addresses = [column for column in filled if column.mostly(is_address)]
    numbers = list(filter(_looks_like_numbers, filled))
    names = [column for column in filled if column.mostly(is_name)]
    _choose(table, Kind.EMAIL, [(Rank.VAGUE, column) for column in addresses])
    _choose(table, Kind.STUDENT_ID, [(Rank.VAGUE, column) for column in numbers])
    if len(names) == 1:
        names[0].kind = Kind.FULL
    elif names:
        names[0].kind, names[1].kind = Kind.GIVEN, Kind.FAMILY
        table.questions.append(_("No heading says which column is the given name and which the family name."))
    for column in filled:
        if column.kind == Kind.IGNORE and not table.questions and not column.counts_rows():
            table.questions.append(_("What does %(column)s hold?") % {"column": column})
