"""Where django-allauth asks for Adsum's rules."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.contrib.auth import authenticate
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from faceapp.accounts import guesses, sessions, sockets
from faceapp.accounts.models import User


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    error_messages = DefaultAccountAdapter.error_messages | {
        "username_password_mismatch": _("That name and password do not match. Check both and try again."),
        "too_many_login_attempts": _("Too many tries. Wait a quarter of an hour, or sign in another way."),
        "incorrect_code": _("That is not the right code."),
        "incorrect_password": _("That is not your password."),
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def authenticate(self, request: HttpRequest, username: str, password: str, **_: str) -> Any:
        if not guesses.PASSWORDS.take(request, username):
            raise self.validation_error("too_many_login_attempts")
        person = authenticate(request, username=username, password=password)
        if person:
            guesses.PASSWORDS.give_back(request, username)
        return person

    def pre_login(self, request: HttpRequest, user: User, **kwargs: Any) -> Any:
        sessions.note_choice(request)
        return super().pre_login(request, user, **kwargs)

    def login(self, request: HttpRequest, user: User) -> None:
        stay = request.session.pop("stay", False)  # Taking over from another person empties the session.
        super().login(request, user)
        sessions.start(request, user, stay)

    def post_login(self, request: HttpRequest, user: User, **kwargs: Any) -> HttpResponse:
        response: HttpResponse = super().post_login(request, user, **kwargs)
        guesses.remember_browser(request, response, user)
        return response

    def logout(self, request: HttpRequest) -> None:
        person_id = request.user.pk
        super().logout(request)
        if person_id:
            sockets.recheck(person_id)
