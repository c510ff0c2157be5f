"""Staff hand out guardians' links, and guardians answer through them."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Paginator
from django.db.models import Exists, Max, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from faceapp.accounts.access import administrator, staff
from faceapp.accounts.models import User
from faceapp.accounts.refusal import Refusal
from faceapp.courses.access import managed_course
from faceapp.faces import access
from faceapp.faces.forms import GuardianChoicesForm, GuardianForm
from faceapp.faces.models import Consent, Guardian, Policy
from faceapp.faces.services import consents, expiry, guardians


def of_pupil(request: HttpRequest, person_id: int) -> HttpResponse:
    user = staff(request)
    child = access.pupil(user, person_id)
    form = GuardianForm(request.POST if request.method == "POST" else None, instance=Guardian(child=child))
    if form.is_valid():
        return _hand_out(request, form.instance, user)
    listed = child.guardians.annotate(
        issued_at=Max("links__issued_at"),
        agrees=Exists(Consent.objects.live().filter(guardian=OuterRef("pk"))),
    )
    context = {
        "child": child,
        "form": form,
        # An answer would tell a teacher who declined.
        "guardians": listed.exclude(issued_at=None, objected_at=None).order_by("pk")
        if user.is_administrator
        else None,
        "needed": guardians.needed() and not child.is_adult,
        "can_mail": settings.MAIL_CONFIGURED,
    }
    return render(request, "faces/guardians.html", context)


@require_POST
def change(request: HttpRequest, guardian_id: int) -> HttpResponse:
    """Only for administrators, since a new link for a known guardian can take back their objection."""
    user = administrator(request)
    guardian = get_object_or_404(Guardian, pk=guardian_id)
    if "cancel" in request.POST:
        guardians.cancel(guardian, user)
        messages.success(request, _("That link no longer works, and its answer no longer counts."))
    elif "object" in request.POST:
        guardians.object_to(guardian, user)
        messages.success(request, _("The objection is recorded, and any face template is deleted."))
    else:
        return _hand_out(request, guardian, user)
    return redirect("faces:guardians", guardian.child_id)


def of_course(request: HttpRequest, course_id: int) -> HttpResponse:
    """Every minor gets a letter, whatever they or a guardian have said, so the pile gives nobody away."""
    user = staff(request)
    course = managed_course(user, course_id)
    minors = User.objects.filter(
        pk__in=expiry.places().filter(course=course).values("student"), is_adult=False
    )
    minors = minors.order_by("family_name", "given_name", "pk")
    if request.method == "POST":
        return _letters(request, guardians.issue([Guardian(child=child) for child in minors], user))
    page = Paginator(minors if guardians.needed() else minors.none(), 50).get_page(request.GET.get("page"))
    return render(request, "faces/class_letters.html", {"course": course, "page": page})


def _hand_out(request: HttpRequest, guardian: Guardian, by: User) -> HttpResponse:
    if "mail" not in request.POST:
        return _letters(request, guardians.issue([guardian], by))
    guardians.mail(guardian, by)
    messages.success(request, _("The link was sent to %(address)s.") % {"address": guardian.email})
    return redirect("faces:guardians", guardian.child_id)


def _letters(request: HttpRequest, letters: list[guardians.Letter]) -> HttpResponse:
    return render(request, "faces/letters.html", {"letters": letters, "policy": Policy.current()})


@login_not_required
def answer(request: HttpRequest, token: str) -> HttpResponse:
    link = access.guardian_link(token)
    guardian, policy = link.guardian, Policy.current()
    answered = request.POST.get("answer")
    if answered in ("yes", "take_back") and request.user.is_authenticated:
        raise Refusal(
            _("Only the guardian can agree, and not from a student's or staff account. Sign out first.")
        )
    form = None
    if policy.enabled and policy.notice and (link.can_agree or answered == "yes"):
        data = request.POST if answered == "yes" else None
        form = GuardianChoicesForm(policy.notice, data, initial={"name": guardian.name})
    if answered == "no":
        guardians.object_to(guardian)
    elif answered == "take_back":
        guardians.take_back_objection(guardian)
    elif form and form.is_valid():
        guardians.agree(link, form.cleaned_data["name"], form.uses, form.cleaned_data["version"])
    else:
        given = guardian.consents.live().select_related("notice").first()
        context = {
            "guardian": guardian,
            "child": guardian.child,
            "minor": consents.is_minor(guardian.child),
            "given": given,
            "outdated": given and policy.notice and given.notice.edition != policy.notice.edition,
            "notice": policy.notice,
            "form": form,
        }
        return render(request, "faces/guardian.html", context)
    return redirect("faces:guardian", token)
