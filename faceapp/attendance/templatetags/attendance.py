"""For the list of a course's lessons, whose app cannot import this one."""

from collections.abc import Sequence

from django import template
from django.db.models import Count, Q

from faceapp.attendance.models import Mark, Status
from faceapp.courses.models import Lesson

register = template.Library()


@register.filter
def with_head_counts(lessons: Sequence[Lesson]) -> list[tuple[Lesson, int, int]]:
    """Each lesson with how many came and how many were marked. Both are 0 until it is closed."""
    marks = Mark.objects.filter(
        lesson__in=[each for each in lessons if each.closed_at and not each.cancelled]
    )
    came = Count("pk", filter=Q(status__in=[Status.PRESENT, Status.LATE]))
    rows = marks.values_list("lesson").annotate(came=came, marked=Count("pk"))
    counts = {lesson_id: (came, marked) for lesson_id, came, marked in rows}
    return [(each, *counts.get(each.pk, (0, 0))) for each in lessons]
