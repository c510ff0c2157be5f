"""Requests for an excuse or a correction."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from faceapp.accounts.access import signed_in
from faceapp.accounts.refusal import Refusal
from faceapp.attendance.models import Mark
from faceapp.courses.access import managed_course
from faceapp.courses.models import Lesson
from faceapp.records import summaries
from faceapp.records.access import lesson_of, managed_appeal, own_appeal, own_member
from faceapp.records.forms import AnswerForm, AppealForm
from faceapp.records.models import Answer, Appeal
from faceapp.records.services import appeals

ROWS = 25


def ask(request: HttpRequest, member_id: int, lesson_id: int) -> HttpResponse:
    member = own_member(signed_in(request), member_id)
    lesson = lesson_of(member, lesson_id)
    mark = member.marks.filter(lesson=lesson).first()
    options = appeals.can_ask_for(lesson, mark)
    form = AppealForm(request.POST or None, options) if options else None
    back = _lesson_in_record(member.pk, lesson)
    if form and form.is_valid():
        appeals.ask(member, lesson, **form.cleaned_data)
        messages.success(request, _("Your request is with your teacher. The answer will appear here."))
        return redirect(back)
    context = {"course": member.course, "lesson": lesson, "mark": mark, "form": form, "back": back}
    return render(request, "records/ask.html", context)


@require_POST
def withdraw(request: HttpRequest, appeal_id: int) -> HttpResponse:
    appeal = own_appeal(signed_in(request), appeal_id)
    appeals.withdraw(appeal)
    messages.success(request, _("Your request is withdrawn."))
    return redirect(_lesson_in_record(appeal.member_id, appeal.lesson))


def _lesson_in_record(member_id: int, lesson: Lesson) -> str:
    is_coming = lesson.starts_at > timezone.now()
    return reverse("records:member", args=[member_id], query={"coming": "on"} if is_coming else None)


@require_safe
def inbox(request: HttpRequest, course_id: int) -> HttpResponse:
    course = managed_course(signed_in(request), course_id)
    if answered := "answered" in request.GET:
        listed = (
            Appeal.objects.filter(member__course=course).exclude(answer=Answer.OPEN).order_by("-answered_at")
        )
    else:
        listed = summaries.open_appeals([course]).order_by("pk")
    mark = Mark.objects.filter(lesson=OuterRef("lesson"), member=OuterRef("member"))
    listed = listed.select_related("lesson", "member__student", "answered_by")
    page = Paginator(listed.annotate(status=Subquery(mark.values("status"))), ROWS).get_page(
        request.GET.get("page")
    )
    rows = [(appeal, Mark(status=appeal.status or "")) for appeal in page]
    return render(
        request, "records/appeals.html", {"course": course, "answered": answered, "page": page, "rows": rows}
    )


@require_POST
def answer(request: HttpRequest, appeal_id: int) -> HttpResponse:
    user = signed_in(request)
    appeal, form = managed_appeal(user, appeal_id), AnswerForm(request.POST)
    if not form.is_valid():
        raise Refusal(_("Accept or decline, with a reply of 300 characters at most."))
    accept = form.cleaned_data["answer"] == "accept"
    appeals.answer(appeal, accept, user, form.cleaned_data["reply"])
    told = _("You accepted %(name)s’s request.") if accept else _("You declined %(name)s’s request.")
    messages.success(request, told % {"name": appeal.member})
    return redirect("records:appeals", appeal.member.course_id)
