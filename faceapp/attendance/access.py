from django.shortcuts import get_object_or_404

from faceapp.attendance.roll import markable
from faceapp.courses.models import Lesson, Member


def member_at(lesson: Lesson, member_id: int) -> Member:
    return get_object_or_404(markable(lesson).select_related("student"), pk=member_id)
