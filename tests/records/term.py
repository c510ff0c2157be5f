from datetime import timedelta
from io import BytesIO

from python_calamine import CalamineWorkbook

from faceapp.attendance.models import Mark, Method, Status
from tests.support.cast import make_lesson

STATUSES = {status.value[0].upper(): status for status in Status}


def hold_lesson(course, days_ago, **fields):
    """A lesson that was opened and closed on time."""
    lesson = make_lesson(course, -timedelta(days=days_ago), **fields)
    lesson.opened_at, lesson.closes_at, lesson.closed_at = lesson.starts_at, lesson.ends_at, lesson.ends_at
    lesson.save()
    return lesson


def give(member, lesson, letter):
    return Mark.objects.create(
        member=member,
        lesson=lesson,
        status=STATUSES[letter],
        method=Method.TEACHER,
        changed_at=lesson.ends_at,
    )


def attend(member, letters):
    """Hold one lesson a day for each of P, L, E, A or W, the last of them two days ago."""
    lessons = [hold_lesson(member.course, len(letters) + 1 - number) for number in range(len(letters))]
    for lesson, letter in zip(lessons, letters, strict=True):
        give(member, lesson, letter)
    return lessons


def read_xlsx(data):
    book = CalamineWorkbook.from_filelike(BytesIO(data))
    return book.get_sheet_by_index(0, load_merged_cells=False).to_python()
