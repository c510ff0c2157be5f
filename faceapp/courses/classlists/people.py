"""From a table's rows to students, each once. Every row that is left out is named in a note or a problem."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, fields
from typing import NamedTuple

from django.utils.translation import gettext as _

from faceapp.courses.classlists import values
from faceapp.courses.classlists.columns import FULL_NAMES, Table, is_address, is_header
from faceapp.courses.classlists.files import Row
from faceapp.courses.classlists.headings import STUDENT_WORDS, Kind, plain
from faceapp.courses.classlists.values import BadValue

STUDENT_ROLE = re.compile("|".join([*STUDENT_WORDS, "member|attendee|presenter|auditor|^s$"]))
OTHER_ROLE = re.compile(
    "teach|instruct|admin|aide|assist|guardian|parent|proctor|relative|staff|faculty|owner|organi[sz]er"
    "|observer|designer|builder|grader|manager|guest|tutor|lecturer|principal|counsel|^ta$|lehr|trainer"
    "|dozent|enseignant|profess?or|professeur|docent|преподаватель|учитель"
)
GONE = re.compile("tobedeleted|deleted|dropped|withdrawn|inactive|unenroll?ed|left|leaver|transferredout")
SUMMARY = re.compile(
    r"\W*(points possible|(grand |sub|class |overall )?(total[est]?|average)|totaal|summe|gesamt\w*|insgesamt"
    r"|anzahl|aantal|antal|effectif|moyenne|razem|итого|всего|number of|end of|printed|generated|exported"
    r"|page \d+|\d+ (students?|pupils?|rows|records)"
    # These are names too, so they count only on their own.
    r"|(count|mean|sum|males|females|boys|girls|date|points)(?=[\W\d]*$))\b",
    re.IGNORECASE,
)
# "# Remark", "2. Participants", "-----", "Tutor: Ms Roe".
REMARK = re.compile(r"#+ |\d+\. |\W+$|.{,100}: ")
# The accounts with which Canvas and Blackboard let a teacher see a course as a student does.
TEST_STUDENT = re.compile(r"student, test|test student|.*_previewuser\b.*", re.IGNORECASE)
is_canvas_test_login = re.compile("[0-9a-f]{40}").fullmatch


class Problem(NamedTuple):
    line: int
    cause: str

    def __str__(self) -> str:
        return _("Line %(line)s: %(cause)s") % self._asdict()


@dataclass(slots=True)
class Entry:
    student_id: str = ""
    email: str = ""
    given_name: str = ""
    family_name: str = ""
    group: str = ""
    line: int = field(default=0, compare=False)

    @property
    def name(self) -> str:
        return f"{self.given_name} {self.family_name}".strip()

    @property
    def is_name_only(self) -> bool:
        return not (self.student_id or self.email)


class LeftOut(Exception):
    """A row that holds no student, with the note that says so."""


class People:
    def __init__(self, table: Table, garbled: re.Pattern[str] | None) -> None:
        self.entries: list[Entry] = []
        self.problems: list[Problem] = []
        self._lines_by_note: dict[str, list[int]] = defaultdict(list)
        self._seen: dict[tuple[str, str], Entry] = {}
        self._table, self._garbled = table, garbled
        self._places = {each.kind: each.index for each in table.columns if each.kind != Kind.IGNORE}
        self._kinds = {table.columns[at].heading: kind for kind, at in self._places.items()}
        self._kinds.pop("", None)
        self._header = table.header
        self._has_keys = bool(table.holding(Kind.STUDENT_ID, Kind.EMAIL))
        for row in table.above:
            self._note(_("Left out as a title above the headings"), row)
            if self._looks_like_a_student(row):
                self.problems.append(Problem(row.line, _("this student stands above the headings.")))
        for row in table.body:
            try:
                self._add(self._entry(row), row)
            except LeftOut as note:
                self._note(str(note), row)
            except BadValue as cause:
                self.problems.append(Problem(row.line, str(cause)))

    @property
    def notes(self) -> list[str]:
        return [
            _("%(note)s: line %(lines)s")
            % {"note": note, "lines": ", ".join(map(str, lines[:10])) + (", …" if lines[10:] else ".")}
            for note, lines in self._lines_by_note.items()
        ]

    def _note(self, note: str, row: Row) -> None:
        self._lines_by_note[note].append(row.line)

    def _looks_like_a_student(self, row: Row) -> bool:
        cells = self._cells(row)
        return len(cells) > 1 and all(cells.values()) and bool(is_address(cells.get(Kind.EMAIL, "")[:300]))

    def _cells(self, row: Row) -> dict[Kind, str]:
        return {kind: row.cell(index) for kind, index in self._places.items()}

    def _entry(self, row: Row) -> Entry:
        cells = self._cells(row)
        self._leave_out_filler(row, cells)
        self._leave_out_others(row, cells)
        if self._header and any(row.cells[len(self._header.cells) :]):
            raise BadValue(_("it has more cells than there are headings. Is a separator inside a name?"))
        address, name_at_address = values.email(cells.get(Kind.EMAIL, ""))
        entry = Entry(
            student_id=values.student_id(cells.get(Kind.STUDENT_ID, "")),
            email=address,
            group=values.text(cells.get(Kind.GROUP, ""), 100),
            line=row.line,
        )
        full = cells.get(Kind.FULL) or cells.get(Kind.FULL_REVERSED) or name_at_address
        entry.given_name, entry.family_name = self._names(row, cells, values.name(full))
        self._check(entry, row, full)
        return entry

    def _leave_out_filler(self, row: Row, cells: dict[Kind, str]) -> None:
        if "@" in cells.get(Kind.EMAIL, ""):
            return
        if self._header and (row.cells == self._header.cells or self._starts_another_table(row)):
            raise LeftOut(_("Left out as repeated headings"))
        first, *others = filter(None, row.cells)
        has_both_names = all(cells.get(kind, "")[:1].isalpha() for kind in (Kind.GIVEN, Kind.FAMILY))
        is_summary = SUMMARY.match(first) and not has_both_names
        is_remark = REMARK.match(first) and not others and len(self._table.columns) > 1
        if is_summary or is_remark or not any(cells.values()):
            raise LeftOut(_("Left out as a title, a total or a remark"))

    def _starts_another_table(self, row: Row) -> bool:
        """Follow the columns to their places under a second header, as in a Teams attendance report."""
        if self._kinds.keys().isdisjoint(row.cells) or not is_header(row):
            return False
        self._places = {self._kinds[cell]: at for at, cell in enumerate(row.cells) if cell in self._kinds}
        self._header = row
        return True

    def _leave_out_others(self, row: Row, cells: dict[Kind, str]) -> None:
        role = plain(cells.get(Kind.ROLE, ""))
        if OTHER_ROLE.search(role):
            raise LeftOut(_("Left out as not a student"))
        if role and not STUDENT_ROLE.search(role):
            raise BadValue(
                _("is “%(role)s” a student's role? If all here are students, leave that column out.")
                % {"role": cells[Kind.ROLE][:60]}
            )
        if GONE.fullmatch(plain(cells.get(Kind.STATUS, ""))):
            raise LeftOut(_("Left out as no longer enrolled"))
        if not cells.get(Kind.STUDENT_ID) and any(
            is_canvas_test_login(cell) or TEST_STUDENT.fullmatch(cell[:200]) for cell in row.cells
        ):
            raise LeftOut(_("Left out as a test student"))

    def _names(self, row: Row, cells: dict[Kind, str], full: str) -> tuple[str, str]:
        given = values.name(cells.get(Kind.GIVEN, ""))
        parts = [
            values.name(cells[kind])
            for kind in (Kind.PREFIX, Kind.FAMILY, Kind.SECOND_FAMILY)
            if kind in cells
        ]
        family = values.name(" ".join(parts)) if len(parts) > 1 else "".join(parts)
        if not full or (given and family):
            return given, family
        known = f" {given or family} "
        if known.strip() and known in (spaced := f" {full.replace(',', ' ')} "):
            rest = " ".join(spaced.replace(known, " ", 1).split())
            return given or rest, family or rest
        given, family, guessed = values.split_name(full, Kind.FULL_REVERSED in cells)
        if guessed:
            self._note(_("Check where the given name ends and the family name begins"), row)
        return given, family

    def _check(self, entry: Entry, row: Row, full: str) -> None:
        if self._garbled and self._garbled.search(entry.name):
            raise BadValue(_("“%(name)s” looks garbled. Choose the file's encoding.") % {"name": entry.name})
        if (
            not entry.name
            and not entry.email
            and (not entry.student_id or self._table.holding(Kind.GIVEN, Kind.FAMILY, *FULL_NAMES))
        ):
            raise BadValue(_("there is no name and no e-mail address."))
        if entry.is_name_only and self._has_keys:
            alone = sum(map(bool, row.cells)) == 1 and "," not in full
            if alone or not (entry.given_name and entry.family_name):
                raise BadValue(
                    _("“%(name)s” has no student number and no e-mail address.") % {"name": entry.name}
                )
            self._note(_("Known by name alone, with no student number or e-mail address"), row)

    def _add(self, entry: Entry, row: Row) -> None:
        keys = [key for key in [("number", entry.student_id), ("address", entry.email)] if key[1]]
        keys = keys or [("name", entry.name.casefold())]
        earlier = [self._seen[key] for key in keys if key in self._seen]
        for other in earlier:
            _refuse_a_contradiction(entry, other)
        if not earlier:
            self.entries.append(entry)
        elif earlier[0] is not earlier[-1]:
            raise BadValue(
                _("its number is on line %(one)s and its address on line %(other)s.")
                % {"one": earlier[0].line, "other": earlier[1].line}
            )
        else:
            self._note(_("Counted once, as a repeat"), row)
            for each in fields(Entry):
                setattr(earlier[0], each.name, getattr(earlier[0], each.name) or getattr(entry, each.name))
        self._seen.update(dict.fromkeys(keys, earlier[0] if earlier else entry))


def _refuse_a_contradiction(entry: Entry, other: Entry) -> None:
    for mine, theirs in [
        (entry.student_id, other.student_id),
        (entry.email, other.email),
        (entry.name, other.name),
    ]:
        if mine and theirs and mine.casefold() != theirs.casefold():
            shared = (
                entry.student_id if entry.student_id and entry.student_id == other.student_id else entry.email
            )
            raise BadValue(
                _("%(shared)s is also on line %(line)s, there with “%(theirs)s” and here with “%(mine)s”.")
                % {"shared": shared, "line": other.line, "theirs": theirs, "mine": mine}
            )
