"""From the room code to a mark, on the student's own device."""

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_http_methods

from faceapp.accounts.access import signed_in
from faceapp.accounts.models import User
from faceapp.accounts.refusal import Refusal
from faceapp.attendance import browser
from faceapp.attendance.models import Mark, Method, Status
from faceapp.attendance.services import tickets
from faceapp.checkin import access, availability
from faceapp.checkin.forms import CodeForm
from faceapp.checkin.services import face_checks
from faceapp.checkin.views import capture
from faceapp.faces.models import Use
from faceapp.faces.services import permits
from faceapp.faces.state import state_of


@require_http_methods(["GET", "POST"])
def code(request: HttpRequest) -> HttpResponse:
    student = signed_in(request)
    if student.is_staff:
        return _not_for_staff(request)
    form = CodeForm(request.POST or None)
    if form.is_valid():
        name = browser.name_of(request)
        try:
            tickets.type_code(form.cleaned_data["code"], student, name)
            response = _spend(name, student)
        except Refusal as refusal:
            form.add_error("code", str(refusal))
        else:
            browser.remember(response, name)
            return response
    return render(request, "checkin/code.html", {"form": form})


@login_not_required
@never_cache
@require_GET
def scan(request: HttpRequest, lesson_id: int, token: str) -> HttpResponse:
    """The QR code's address. It earns a ticket before anyone signs in, so that the time is the scan's."""
    student = request.user if isinstance(request.user, User) else None
    if student and student.is_staff:
        return _not_for_staff(request)
    name = browser.name_of(request)
    try:
        tickets.scan(lesson_id, token, name, getattr(request, "scope", {}).get("received_at"))
    except Refusal as refusal:
        # Going back or reloading brings an old code here again.
        if student and student.tickets.filter(lesson=lesson_id).exists():
            return redirect("checkin:arrival", lesson_id)
        if not tickets.unspent(name).filter(lesson=lesson_id).exists():
            return render(request, "checkin/refused.html", {"refusal": refusal})
    # With no face check to come, a student need not queue behind those who have one.
    if student and not permits.has_face(student, Use.OWN_DEVICE):
        response = _use_ticket(request, name, student)
    else:
        response = redirect("checkin:ticket")
    browser.remember(response, name)
    return response


@never_cache
@require_GET
def ticket(request: HttpRequest) -> HttpResponse:
    student = signed_in(request)
    if student.is_staff:
        return _not_for_staff(request)
    return _use_ticket(request, browser.name_of(request), student)


def _use_ticket(request: HttpRequest, name: str, student: User) -> HttpResponse:
    try:
        return _spend(name, student)
    except Refusal as refusal:
        last = access.last_ticket(name, student)
        if last and last.spent_by_id:
            return redirect("checkin:arrival", last.lesson_id)
        return render(request, "checkin/refused.html", {"refusal": refusal})


@never_cache
@require_GET
def arrival(request: HttpRequest, lesson_id: int) -> HttpResponse:
    student = signed_in(request)
    mark = access.own_mark(student, lesson_id)
    if mark is None:
        return _without_a_mark(request, student, lesson_id)
    context = {"mark": mark, "lesson": mark.lesson, "at": mark.arrived_at}
    if mark.status != Status.WAITING:
        face_state = state_of(student) if mark.method == Method.CODE else None
        return render(request, "checkin/arrival.html", context | {"face_state": face_state})
    offer = availability.current() if _face_check_is_due(mark, student) else None
    return render(request, "checkin/arrival.html", context | {"face_check": offer})


@never_cache
@require_GET
def face(request: HttpRequest, lesson_id: int) -> HttpResponse:
    student = signed_in(request)
    mark = access.own_mark(student, lesson_id)
    if mark and _face_check_is_due(mark, student):
        context = capture.context(f"/ws/check-in/{lesson_id}/")
        if context["availability"].face_check_in:
            return render(request, "checkin/face.html", context | {"mark": mark, "lesson": mark.lesson})
    return redirect("checkin:arrival", lesson_id)


def _spend(name: str, student: User) -> HttpResponse:
    has_face = permits.has_face(student, Use.OWN_DEVICE)
    arrived = tickets.spend(name, student, has_face)
    waits = has_face and isinstance(arrived, Mark) and arrived.status == Status.WAITING
    return redirect("checkin:face" if waits else "checkin:arrival", arrived.lesson_id)


def _without_a_mark(request: HttpRequest, student: User, lesson_id: int) -> HttpResponse:
    if asked := student.join_requests.select_related("lesson__course").filter(lesson=lesson_id).first():
        return render(request, "checkin/join_request.html", {"lesson": asked.lesson, "at": asked.arrived_at})
    if not student.tickets.filter(lesson=lesson_id).exists():
        raise Http404
    refusal = _("You are not on this lesson’s roster. If you should be, speak to your teacher.")
    return render(request, "checkin/refused.html", {"refusal": refusal})


def _face_check_is_due(mark: Mark, student: User) -> bool:
    return face_checks.tries_left(mark) > 0 and permits.has_face(student, Use.OWN_DEVICE)


def _not_for_staff(request: HttpRequest) -> HttpResponse:
    refusal = _("You are signed in as a member of staff. Room codes check students in.")
    return render(request, "checkin/refused.html", {"refusal": refusal})
