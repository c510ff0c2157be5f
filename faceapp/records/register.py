"""The register: students by lessons. The grid, the print view and the exports all read it from here."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from django.db.models import QuerySet

from faceapp.attendance.models import Mark
from faceapp.courses.models import BY_NAME, Course, Lesson, Member, MemberQuerySet
from faceapp.records import rates
from faceapp.records.models import Standing

UNMARKED = "unmarked"


@dataclass(frozen=True)
class Period:
    """From one day to another in each course's own time zone, both included."""

    first: date = date.min
    last: date = date.max

    def lessons(self, course: Course) -> QuerySet[Lesson]:
        held = course.lessons.filter(rates.held(), day__range=(self.first, self.last))
        return held.select_related("group").order_by("starts_at", "pk")

    def members(self, course: Course) -> MemberQuerySet:
        """Those who leave on the first day are among them, since its mark may count."""
        members = course.members.exclude(left_on__lt=self.first).filter(joined_on__lte=self.last)
        return members.select_related("student", "group").order_by(*BY_NAME)

    def marks(self) -> QuerySet[Mark]:
        return rates.counted_marks().filter(lesson__day__range=(self.first, self.last))


class Row(NamedTuple):
    member: Member
    statuses: list[str]
    """One for each lesson: a status, UNMARKED, or blank where the lesson was not this student's."""
    standing: Standing


def rows(members: Sequence[Member], lessons: Sequence[Lesson], period: Period) -> list[Row]:
    """The members' marks at these lessons, and their standings over the whole period."""
    marks = period.marks().filter(member__in=members, lesson__in=lessons)
    marked = {
        (member, lesson): status for member, lesson, status in marks.values_list("member", "lesson", "status")
    }
    return [
        Row(member, [marked.get((member.pk, each.pk)) or _gap(member, each) for each in lessons], standing)
        for member, standing in zip(members, rates.standings(members, period.marks()), strict=True)
    ]


def _gap(member: Member, lesson: Lesson) -> str:
    in_dates = member.joined_on <= lesson.day < (member.left_on or date.max)
    return UNMARKED if in_dates and lesson.group_id in (None, member.group_id) else ""
