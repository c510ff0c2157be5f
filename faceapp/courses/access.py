"""Fetch and authorise in one step. An outsider gets 404, as if the thing did not exist."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from faceapp.accounts.models import User
from faceapp.courses.models import Course, Lesson


def managed_courses(user: User) -> QuerySet[Course]:
    if user.is_administrator:
        return Course.objects.all()
    return user.taught_courses.all() if user.is_staff else Course.objects.none()


def managed_course(user: User, course_id: int) -> Course:
    return get_object_or_404(managed_courses(user), pk=course_id)


def managed_lesson(user: User, lesson_id: int) -> Lesson:
    lessons = Lesson.objects.select_related("course", "group")
    return get_object_or_404(lessons, pk=lesson_id, course__in=managed_courses(user))
