"""Figures for the report pages and the home pages."""

import math
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Sum
from django.utils import timezone

from faceapp.accounts.models import User
from faceapp.attendance.models import Mark, Status
from faceapp.courses.models import Course, Lesson, Member
from faceapp.records import rates
from faceapp.records.models import Answer, Appeal, RiskWarning, Standing, Turnout
from faceapp.records.rates import Rate
from faceapp.records.services import totals
from faceapp.records.services.totals import Courses


@dataclass(frozen=True)
class Record:
    """Where one student stands in one course."""

    member: Member
    standing: Standing
    lessons_to_come: int
    absences_left: int | None
    warnings: list[RiskWarning]
    """Those that were raised and still hold."""


def records_of(student: User) -> list[Record]:
    """One for each of the student's courses, the latest term first, in four queries."""
    members = student.memberships.select_related("course").order_by("-course__ends_on", "course__name")
    return _records(student, list(members))


def record_of(member: Member) -> Record:
    return _records(member.student, [member])[0]


def _records(student: User, members: list[Member]) -> list[Record]:
    settled = Mark.objects.filter(lesson=OuterRef("pk"), member__in=members).filter(
        Q(status=Status.EXCUSED) | Q(lesson__starts_at__lte=timezone.now())
    )
    coming = Lesson.objects.of_student(student).filter(
        ~Exists(settled), cancelled=False, ends_at__gt=timezone.now()
    )
    to_come = dict(coming.values_list("course").annotate(Count("pk")))
    warnings = list(RiskWarning.objects.filter(member__in=members, ended_at=None).order_by("pk"))
    return [
        Record(
            member,
            standing,
            to_come.get(member.course_id, 0),
            rates.absences_left(standing, member.course, to_come.get(member.course_id, 0)),
            [each for each in warnings if each.member_id == member.pk and getattr(standing, each.risk)],
        )
        for member, standing in zip(members, rates.standings(members), strict=True)
    ]


def lessons_of(member: Member) -> QuerySet[Lesson]:
    """Those at which the member is expected or was marked."""
    expected = Lesson.objects.of_student(member.student).filter(course=member.course).values("pk")
    return member.course.lessons.filter(Q(pk__in=expected) | Q(pk__in=member.marks.values("lesson")))


def at_risk(courses: Courses | None = None) -> QuerySet[Standing]:
    """The standings of students who are at risk and have not left, the lowest rate first."""
    totals.refresh(courses)
    standings = Standing.objects.filter(
        Q(too_low=True) | Q(too_long_away=True),
        Q(member__left_on=None) | Q(member__left_on__gt=timezone.localdate()),
    )
    if courses is not None:
        standings = standings.filter(member__course__in=courses)
    return standings.order_by("percent", "member").prefetch_related("member__student", "member__course")


def open_appeals(courses: Courses) -> QuerySet[Appeal]:
    return Appeal.objects.filter(answer=Answer.OPEN, member__course__in=courses)


def weekly_rates(courses: Courses) -> dict[date, Rate]:
    """The attendance of all students together, by the Monday of each week in which something counted."""
    totals.refresh(courses)
    turnouts = Turnout.objects.filter(course__in=courses, out_of__gt=0)
    weeks = defaultdict(list)
    for day, *sums in sorted(turnouts.values_list("day").annotate(Sum("points"), Sum("out_of"))):
        weeks[day - timedelta(days=day.weekday())].append(Rate(*sums))
    return {monday: rates.pooled(days) for monday, days in weeks.items()}


def course_rates(courses: QuerySet[Course]) -> list[tuple[int, Rate]]:
    """Each course's id with the attendance of all its students together, the lowest first."""
    totals.refresh(courses)
    rows = (
        courses.order_by("pk")
        .values_list("pk")
        .annotate(
            points=Sum("turnouts__points", default=0),
            out_of=Sum("turnouts__out_of", default=0),
        )
    )
    rated = [(course_id, Rate(points, out_of)) for course_id, points, out_of in rows]
    return sorted(rated, key=lambda each: math.inf if each[1].percent is None else each[1].percent)
