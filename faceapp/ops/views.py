from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

from faceapp.checkin import availability
from faceapp.ops import health


@login_not_required
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    """Only a lost database fails it: without the broker or workers, codes and marking by hand still work."""
    database = health.database_error() is None
    faces = availability.current()
    report = {
        "database": database,
        "broker": faces.broker,
        "workers": faces.workers,
        "face_check_in": database and faces.face_check_in,
    }
    return JsonResponse(report, status=200 if database else 503)
