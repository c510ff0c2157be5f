"""What a student's check-in does to their mark."""

from datetime import datetime

from django.db import transaction

from faceapp.accounts.models import User
from faceapp.attendance.models import Mark, Method, Status, Wait
from faceapp.attendance.services.ledger import Batch, lock, status_on_arrival
from faceapp.courses.models import Lesson, Member


@transaction.atomic
def arrive(
    lesson: Lesson,
    member: Member,
    at: datetime,
    method: Method,
    wait: Wait | None = None,
    by: User | None = None,
) -> Mark:
    """Record an arrival without a face. With a reason to wait, it waits for the teacher or a face check."""
    batch = Batch(lock(lesson), by or member.student)
    mark = _with_arrival(lesson, member, at)
    if mark.is_replaceable:
        mark.wait = wait or ""
        batch.set(mark, Status.WAITING if wait else status_on_arrival(batch.lesson, mark.arrived_at), method)
    elif mark.status == Status.LATE and mark.method not in (Method.TEACHER, Method.BULK):
        batch.set(mark, status_on_arrival(batch.lesson, mark.arrived_at), mark.method)
    batch.save()
    return mark


@transaction.atomic
def recognise(lesson: Lesson, member: Member, at: datetime, method: Method, new_face: bool = False) -> Mark:
    """Record a passed face check. An earlier arrival keeps its time, and a teacher's mark stands."""
    batch = Batch(lock(lesson), member.student)
    mark = _with_arrival(lesson, member, at)
    if mark.is_replaceable or mark.method in (Method.CODE, Method.NAME):
        mark.new_face = new_face
        batch.set(mark, status_on_arrival(batch.lesson, mark.arrived_at), method)
        batch.save()
    return mark


def _with_arrival(lesson: Lesson, member: Member, at: datetime) -> Mark:
    """The earliest time stands, even when a slow sign-in or a request to join brings it in last."""
    mark = lesson.marks.filter(member=member).first() or Mark(lesson=lesson, member=member)
    if mark.arrived_at is None or at < mark.arrived_at:
        mark.arrived_at = at
        if mark.pk:
            mark.save(update_fields=["arrived_at"])
    return mark
