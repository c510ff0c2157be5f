from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.cache import add_never_cache_headers

Handler = Callable[[HttpRequest], HttpResponse]


def private_pages(get_response: Handler) -> Handler:
    """The camera is for this site alone, and a shared computer keeps no page for the next person."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response["Permissions-Policy"] = "camera=(self), microphone=(), geolocation=()"
        add_never_cache_headers(response)
        return response

    return middleware


def school_time(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        # The health check has to answer while the database is down.
        zone = None if request.path == "/healthz" else getattr(request.user, "school_time_zone", None)
        with timezone.override(zone):
            return get_response(request)

    return middleware
