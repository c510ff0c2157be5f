"""A random name for a browser, which ties a ticket to it. Unlike the session, it outlasts signing out."""

import secrets
from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest, HttpResponse

COOKIE = "adsum_browser"


def name_of(request: HttpRequest) -> str:
    return request.get_signed_cookie(COOKIE, default=None) or secrets.token_urlsafe(16)


def remember(response: HttpResponse, name: str) -> None:
    response.set_signed_cookie(
        COOKIE,
        name,
        max_age=timedelta(days=1),
        httponly=True,
        samesite="Lax",
        secure=settings.SESSION_COOKIE_SECURE,
    )
