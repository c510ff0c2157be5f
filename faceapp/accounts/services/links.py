"""Signed links that only the server's own terminal hands out."""

from datetime import timedelta

from django.conf import settings
from django.core import signing
from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _

from faceapp.accounts.models import Role, School, User
from faceapp.accounts.refusal import Refusal
from faceapp.accounts.services import names
from faceapp.audit.services import record

LIFETIME = timedelta(days=1)


def first_administrator_link() -> str | None:
    """None once the school has an administrator, which also spends every link given before."""
    return None if _has_administrator() else _link("accounts:set_up", "")


def opens_set_up(token: str) -> bool:
    return _read("accounts:set_up", token) is not None and not _has_administrator()


@transaction.atomic
def set_up(administrator: User, password: str, school: School) -> User:
    # Saving the school's one row first makes a second visitor wait, and then find the administrator.
    School.objects.get_or_create(pk=school.pk)
    school.save()
    if _has_administrator():
        raise Refusal(_("This school is already set up. Sign in."))
    administrator.role, administrator.is_adult = Role.ADMINISTRATOR, True
    administrator.set_password(password)
    names.assign([administrator])
    administrator.save()
    record("school.set_up", actor=administrator, subject=administrator)
    return administrator


def sign_in_link(person: User) -> str:
    """Signs the person in with one click, for a day or until their password changes. For the demo."""
    return _link("accounts:enter", f"{person.pk}:{person.get_session_auth_hash()}")


def owner_of(token: str) -> User | None:
    person_id, _colon, auth_hash = (_read("accounts:enter", token) or "0").partition(":")
    person = User.objects.filter(pk=person_id, is_active=True).first()
    return person if person and person.get_session_auth_hash() == auth_hash else None


def _has_administrator() -> bool:
    return User.objects.filter(role=Role.ADMINISTRATOR).exists()


def _link(route: str, value: str) -> str:
    return settings.SITE_URL + reverse(route, args=[signing.dumps(value, salt=route)])


def _read(route: str, token: str) -> str | None:
    try:
        return str(signing.loads(token, salt=route, max_age=LIFETIME))
    except signing.BadSignature:
        return None
