from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET

from faceapp.accounts.access import signed_in
from faceapp.checkin.services import face_checks
from faceapp.checkin.views import capture
from faceapp.faces.models import Template
from faceapp.faces.services import permits


@require_GET
def enrol(request: HttpRequest) -> HttpResponse:
    student = signed_in(request)
    if permits.permit(student) is None:
        return redirect("faces:consent")
    enrolled = face_checks.is_enrolled(student)
    outdated = not enrolled and Template.objects.filter(person=student).exists()
    context = capture.context("/ws/enrol/") | {"enrolled": enrolled, "outdated": outdated}
    return render(request, "checkin/enrol.html", context)
