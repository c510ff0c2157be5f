"""Fetch and authorise in one step. An outsider gets 404, as if the thing did not exist."""

from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.shortcuts import get_object_or_404

from faceapp.accounts.models import User
from faceapp.courses.models import Course, Group, Holiday, Lesson, Member, Slot


def managed_courses(user: User) -> QuerySet[Course]:
    if user.is_administrator:
        return Course.objects.all()
    return user.taught_courses.all() if user.is_staff else Course.objects.none()


def managed_course(user: User, course_id: int) -> Course:
    return get_object_or_404(managed_courses(user), pk=course_id)


def managed_lesson(user: User, lesson_id: int) -> Lesson:
    lessons = Lesson.objects.select_related("course", "group")
    return get_object_or_404(lessons, pk=lesson_id, course__in=managed_courses(user))


def managed_member(user: User, member_id: int) -> Member:
    members = Member.objects.select_related("course", "student")
    return get_object_or_404(members, pk=member_id, course__in=managed_courses(user))


def managed_group(user: User, group_id: int) -> Group:
    return get_object_or_404(Group, pk=group_id, course__in=managed_courses(user))


def managed_slot(user: User, slot_id: int) -> Slot:
    return get_object_or_404(Slot, pk=slot_id, course__in=managed_courses(user))


def managed_holiday(user: User, holiday_id: int) -> Holiday:
    if user.is_administrator:
        return get_object_or_404(Holiday, pk=holiday_id)
    return get_object_or_404(Holiday, pk=holiday_id, course__in=managed_courses(user))


def invitable(user: User, students: QuerySet[User]) -> QuerySet[User]:
    """Those who were first listed in one of this teacher's courses.

    A teacher can put anyone on a roster by number, and must not gain a way into their account by it.
    """
    first_course = Member.objects.filter(student=OuterRef("pk")).order_by("pk").values("course")[:1]
    return students.alias(first=Subquery(first_course)).filter(first__in=managed_courses(user))


def correctable(user: User, students: QuerySet[User]) -> list[User]:
    """Those whose details a class list may change: never used, and on no other teacher's roster."""
    elsewhere = Member.objects.filter(student=OuterRef("pk")).exclude(course__in=managed_courses(user))
    return [student for student in students.filter(~Exists(elsewhere)) if student.is_unclaimed]
