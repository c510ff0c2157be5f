from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.hashers import make_password
from django.http import HttpRequest

from faceapp.accounts.models import User


class PasswordBackend(ModelBackend):
    def authenticate(
        self, request: HttpRequest | None, username: str | None = None, password: str | None = None, **_: Any
    ) -> User | None:
        # One person's number may be another's sign-in name, and must not keep them out.
        people = User.objects.known_as(username or "").filter(is_active=True)
        if not people:
            make_password(password)  # An unknown name takes as long as a wrong password.
        return next((person for person in people if person.check_password(password or "")), None)
