"""A course's register, on screen and on paper."""

from collections.abc import Sequence

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from faceapp.accounts.access import signed_in
from faceapp.accounts.refusal import Refusal
from faceapp.attendance.models import Status
from faceapp.courses.access import managed_course
from faceapp.courses.models import Lesson
from faceapp.courses.views.search import search_text
from faceapp.records import chart, rates, register, summaries
from faceapp.records.forms import PeriodForm
from faceapp.records.register import UNMARKED, Period, Row

STUDENTS_ON_SCREEN, LESSONS_ON_SCREEN = 50, 15
STUDENTS_ON_PAPER, LESSONS_ON_PAPER = 100, 20
# Holds the place of a member's id in an address. No real id is this long.
ANY_MEMBER = "9" * 20


@require_safe
def grid(request: HttpRequest, course_id: int) -> HttpResponse:
    course = managed_course(signed_in(request), course_id)
    term, groups = Period(), list(course.groups.order_by("name"))
    at_risk = summaries.at_risk([course])
    members = term.members(course).search(search_text(request))
    lessons = term.lessons(course)
    if "risk" in request.GET:
        members = members.filter(pk__in=at_risk.values("member")).order_by("standing__percent", "pk")
    if group := next((each for each in groups if str(each.pk) == request.GET.get("group")), None):
        members, lessons = members.filter(group=group), lessons.exclude(group__in=set(groups) - {group})
    page = Paginator(members, STUDENTS_ON_SCREEN).get_page(request.GET.get("page"))
    window = Paginator(lessons.reverse(), LESSONS_ON_SCREEN).get_page(request.GET.get("window"))
    shown = list(window)[::-1]
    rows = register.rows(list(page), shown, term)
    weeks = summaries.weekly_rates([course])
    context = {
        "course": course,
        "today": course.today(),
        "groups": groups,
        "group": group,
        "overall": rates.pooled(weeks.values()),
        "trend": chart.trend(weeks, course.required_percent),
        "at_risk": at_risk[:4],
        "at_risk_count": at_risk.count(),
        "never_opened": course.lessons.filter(
            opened_at=None, cancelled=False, ends_at__lt=timezone.now()
        ).count(),
        "page": page,
        "window": window,
        "lessons": shown,
        "rows": list(zip(rows, _linked_cells(request, rows, shown), strict=True)),
        "statuses": _statuses(),
    }
    return render(request, "records/register.html", context)


def _statuses() -> dict[str, str]:
    return {value: str(label) for value, label in Status.choices} | {UNMARKED: _("Not marked")}


def _linked_cells(request: HttpRequest, rows: list[Row], lessons: Sequence[Lesson]) -> list[SafeString]:
    """Each row's cells. Building each from scratch takes half the page's time, so columns share theirs."""
    link = '<td><a class="sign {}" href="{}" aria-label="{}, {}"></a></td>'
    columns = []
    for lesson in lessons:
        href = reverse(
            "attendance:mark", args=[lesson.pk, ANY_MEMBER], query={"next": request.get_full_path()}
        )
        day = date_format(lesson.day, "j F")
        cells = {status: format_html(link, status, href, label, day) for status, label in _statuses().items()}
        columns.append({"": "<td></td>", **cells})
    lines = (
        "".join(column[status] for column, status in zip(columns, row.statuses, strict=True)) for row in rows
    )
    return [
        mark_safe(line.replace(ANY_MEMBER, str(row.member.pk))) for row, line in zip(rows, lines, strict=True)
    ]


@require_safe
def printable(request: HttpRequest, course_id: int) -> HttpResponse:
    course = managed_course(signed_in(request), course_id)
    form = PeriodForm(request.GET)
    if not form.is_valid():
        raise Refusal(" ".join(str(error) for errors in form.errors.values() for error in errors))
    page = Paginator(form.period.members(course), STUDENTS_ON_PAPER).get_page(request.GET.get("page"))
    lessons = list(form.period.lessons(course))
    rows = register.rows(list(page), lessons, form.period)
    cells = {"": "<td></td>"} | {
        status: f'<td><span class="sign {status}" role="img" aria-label="{escape(label)}"></span></td>'
        for status, label in _statuses().items()
    }
    # Lessons that do not fit across the paper go on in further tables.
    spans = [slice(start, start + LESSONS_ON_PAPER) for start in range(0, len(lessons), LESSONS_ON_PAPER)]
    tables = [
        (
            lessons[span],
            [(row, mark_safe("".join(cells[each] for each in row.statuses[span]))) for row in rows],
        )
        for span in spans
    ]
    context = {"course": course, "page": page, "lessons": lessons, "tables": tables, "statuses": _statuses()}
    return render(request, "records/print.html", context)
