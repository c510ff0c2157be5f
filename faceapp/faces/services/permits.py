"""Whether a face may be analysed, asked when an attempt starts and again when its result is written."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from django.db import transaction
from django.utils.translation import gettext as _

from faceapp.accounts.models import User
from faceapp.accounts.refusal import Refusal
from faceapp.faces import pack, rule
from faceapp.faces.models import MAIN_USES, Consent, Use


class ConsentEnded(Refusal):
    pass


class Permit(NamedTuple):
    """Leave to analyse one person's face under one consent. A later consent does not renew it.

    Plain values, so that it can travel in a task.
    """

    person_id: int
    consent_id: int
    use: str | None
    """None for an enrolment, which either way of checking in allows."""


_held: ContextVar[tuple[Permit, ...]] = ContextVar("held permits", default=())


def permit(person: User, use: Use | None = None) -> Permit | None:
    consent_id = _consent_id(person.pk, use)
    return Permit(person.pk, consent_id, use.value if use else None) if consent_id else None


def holds(permit: Permit) -> bool:
    return _consent_id(permit.person_id, permit.use) == permit.consent_id


@contextmanager
def held(permit: Permit) -> Iterator[None]:
    """A transaction during which the permit stays good. Enter it before locking a lesson."""
    if permit in _held.get():
        yield
        return
    with transaction.atomic():
        # A withdrawal takes this lock too. The check is a second query, so that it sees what was waited for.
        list(Consent.objects.filter(pk=permit.consent_id).select_for_update(no_key=True).values("pk"))
        if not holds(permit):
            raise ConsentEnded(_("Face check-in stopped, because the consent for it has changed."))
        outside = _held.set((*_held.get(), permit))
        try:
            yield
        finally:
            _held.reset(outside)


def has_face(person: User, use: Use) -> bool:
    return bool(recognisable([person.pk], use))


def recognisable(people: Iterable[int], use: Use) -> list[Permit]:
    """The permits of those among these people who allow this use, and have a template of the site's pack."""
    model_id, name = pack.model_id(), use.value
    allowances = rule.allowances(people, use) if model_id else []
    return [Permit(each.person_id, each.consent_id, name) for each in allowances if each.model_id == model_id]


def _consent_id(person_id: int, use: str | None) -> int | None:
    uses = [use] if use else MAIN_USES
    return next((found.consent_id for each in uses for found in rule.allowances([person_id], each)), None)
