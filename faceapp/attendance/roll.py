"""One lesson's members and marks, read for the teacher's pages."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from random import Random

from django.db.models import Max, QuerySet

from faceapp.attendance.models import Mark, Method, Status, Wait
from faceapp.attendance.services.marking import members_of
from faceapp.courses.models import BY_NAME, Lesson

LATEST_SHOWN = 5
SPOT_CHECK_SIZE = 5
# How much likelier the spot check is to draw a mark that says less about who came.
DOUBT = 4


@dataclass(frozen=True, slots=True)
class Row:
    member_id: int
    name: str
    student_id: str
    status: str
    how: str
    time: str


def rows(lesson: Lesson) -> list[Row]:
    """Read as plain values: models for a lecture hall would take most of the page's time."""
    zone = lesson.course.zone

    def clock(time: datetime | None) -> str:
        return f"{time.astimezone(zone):%H:%M}" if time else ""

    labels = {value: str(label) for value, label in [*Method.choices, *Wait.choices]}
    marks = {
        member_id: (status, labels.get(wait if status == Status.WAITING else method, ""), clock(arrived_at))
        for member_id, status, method, wait, arrived_at in lesson.marks.values_list(
            "member", "status", "method", "wait", "arrived_at"
        )
    }
    members = members_of(lesson).order_by(*BY_NAME)
    return [
        Row(pk, f"{given} {family}".strip() or username, student_id, *marks.get(pk, ("", "", "")))
        for pk, given, family, username, student_id in members.values_list(
            "pk", "student__given_name", "student__family_name", "student__username", "student__student_id"
        )
    ]


def counts(of: list[Row]) -> Counter[str]:
    return Counter(row.status or "unmarked" for row in of)


def latest_arrivals(lesson: Lesson) -> QuerySet[Mark]:
    here = lesson.marks.filter(status__in=[Status.PRESENT, Status.LATE], arrived_at__isnull=False)
    return here.select_related("member__student").order_by("-arrived_at")[:LATEST_SHOWN]


def last_change(lesson: Lesson) -> int:
    """Changes are written under the lesson's lock, so a later one always has a higher id."""
    return lesson.changes.aggregate(last=Max("pk"))["last"] or 0


def changed_since(lesson: Lesson, change_id: int) -> set[int]:
    return set(lesson.changes.filter(pk__gt=change_id).values_list("member", flat=True))


def spot_check(lesson: Lesson, random: Random) -> list[Mark]:
    """Names to call aloud. Any route may be drawn, so being called tells the room nothing."""
    checked_in = lesson.marks.filter(status__in=[Status.PRESENT, Status.LATE, Status.WAITING]).exclude(
        method__in=[Method.TEACHER, Method.BULK]
    )

    def place_in_draw(mark: Mark) -> float:
        proven = mark.method in (Method.FACE, Method.KIOSK) and not mark.new_face
        return random.expovariate(1 if proven else DOUBT)

    drawn = sorted(checked_in.select_related("member__student").order_by("pk"), key=place_in_draw)
    return sorted(drawn[:SPOT_CHECK_SIZE], key=lambda mark: str(mark.member))
