"""Opening and closing a lesson."""

from datetime import timedelta

from django.core.cache import cache
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from faceapp.accounts.models import User
from faceapp.accounts.refusal import Refusal
from faceapp.attendance import live
from faceapp.attendance.models import Mark, Method, Status
from faceapp.attendance.services.ledger import Batch, lock
from faceapp.audit import services as audit
from faceapp.courses.models import Course, Lesson, Member

OPENS_EARLY = timedelta(hours=1)
SHORTEST_OPENING = timedelta(minutes=10)
UNPLANNED_LENGTH = timedelta(hours=1)
# A longer silence between two runs of the clock means that the server was down.
CLOCK_SILENCE = timedelta(seconds=90)


def can_open(lesson: Lesson) -> bool:
    return not lesson.cancelled and not lesson.is_open and timezone.now() >= lesson.starts_at - OPENS_EARLY


@transaction.atomic
def open_lesson(lesson: Lesson, by: User) -> Lesson:
    """Start taking arrivals, or start again. Lateness still counts from the first opening."""
    lesson = lock(lesson)
    if lesson.is_open:
        return lesson
    if lesson.cancelled:
        raise Refusal(_("This lesson is cancelled."))
    if not can_open(lesson):
        raise Refusal(_("Check-in can open one hour before the lesson at the earliest."))
    now = timezone.now()
    lesson.opened_at = lesson.opened_at or now
    lesson.closes_at = max(lesson.ends_at, now + SHORTEST_OPENING)
    lesson.closed_at = None
    lesson.save(update_fields=["opened_at", "closes_at", "closed_at"])
    audit.record("lesson.opened", actor=by, lesson=lesson.pk)
    live.announce(lesson.pk)
    return lesson


@transaction.atomic
def start_now(course: Course, by: User) -> Lesson:
    """Open the whole course's lesson that is due, or else a new one."""
    # The lock makes a double click start one lesson.
    Course.objects.select_for_update(no_key=True).get(pk=course.pk)
    now = timezone.now()
    planned = course.lessons.filter(group=None, cancelled=False, closed_at=None)
    due = planned.filter(starts_at__lte=now + SHORTEST_OPENING, ends_at__gt=now).order_by("starts_at").first()
    lesson = due or course.lessons.create(day=course.today(), starts_at=now, ends_at=now + UNPLANNED_LENGTH)
    return open_lesson(lesson, by)


@transaction.atomic
def close_lesson(lesson: Lesson, by: User | None) -> int:
    """Stop taking arrivals, and return how many unmarked members became absent."""
    lesson = lock(lesson)
    # The clock may find that the teacher has closed the lesson and opened it again.
    if not lesson.is_unclosed or (by is None and lesson.is_open):
        return 0
    lesson.closed_at = timezone.now()
    lesson.save(update_fields=["closed_at"])
    batch = Batch(lesson, by)
    # With nobody marked the register was not taken. Excuses do not show otherwise: they come in advance.
    if lesson.marks.exclude(status=Status.EXCUSED).exists():
        for member in Member.objects.expected_at(lesson).exclude(pk__in=lesson.marks.values("member")):
            batch.set(Mark(lesson=lesson, member=member), Status.ABSENT, Method.CLOSING)
    batch.save()
    audit.record("lesson.closed", actor=by, lesson=lesson.pk, absences=len(batch.marks))
    live.announce(lesson.pk)
    return len(batch.marks)


def close_ended() -> None:
    """Close the lessons that ended since the last run.

    One that ended while the server was down is left for its teacher, since nobody could check in.
    """
    now = timezone.now()
    last_run = cache.get("lesson-clock")
    if last_run and now - last_run <= CLOCK_SILENCE:
        for lesson in Lesson.objects.filter(closed_at=None, closes_at__gt=last_run, closes_at__lte=now):
            close_lesson(lesson, by=None)
    cache.set("lesson-clock", now, timeout=None)
