"""Faces that nobody withdrew, and that have no reason to stay."""

from datetime import timedelta
from zoneinfo import ZoneInfo

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from faceapp.accounts.models import School, User
from faceapp.courses.models import Member
from faceapp.faces.models import (
    BETWEEN_TERMS,
    Consent,
    Ending,
    FaceUse,
    Guardian,
    GuardianLink,
    Policy,
    Template,
)
from faceapp.faces.services import consents


def places() -> QuerySet[Member]:
    """The places on a roster that are a reason to keep a face, those that start later included."""
    today = timezone.localdate(timezone=ZoneInfo(School.current().time_zone))
    return Member.objects.staying(today).filter(
        course__ends_on__gte=today - BETWEEN_TERMS, student__is_active=True
    )


def sweep() -> int:
    """End what is due, and return for how many people."""
    policy = Policy.current()
    ended = 0
    for ending, due in _due(policy).items():
        for person in due:
            with transaction.atomic():
                consents.lock(person)
                # They may have checked in or agreed again since the list was made.
                if due.filter(pk=person.pk).exists() and consents.end(person, ending):
                    ended += 1
    run_out = Consent.objects.live().filter(guardian__isnull=False, given_at__lte=policy.expiry)
    run_out.update(ended_at=timezone.now(), ending=Ending.EXPIRED)
    FaceUse.objects.filter(at__lte=policy.expiry).delete()
    _forget_guardians()
    return ended


def _due(policy: Policy) -> dict[Ending, QuerySet[User]]:
    live = Consent.objects.live().filter(person=OuterRef("pk"))
    old, fresh = live.filter(given_at__lte=policy.expiry), live.filter(given_at__gt=policy.expiry)
    expired = Q(Exists(old.own()))
    if not School.current().everyone_is_adult:
        by_guardian = Q(guardian__isnull=False)
        expired |= Q(Exists(old.filter(by_guardian)), ~Exists(fresh.filter(by_guardian)), is_adult=False)
    unused = Template.objects.alias(last=Coalesce("matched_at", "enrolled_at")).filter(
        last__lte=timezone.now() - timedelta(days=policy.unused_days)
    )
    return {
        Ending.EXPIRED: User.objects.filter(expired),
        Ending.UNUSED: User.objects.filter(pk__in=unused.values("person")),
        Ending.LEFT: User.objects.filter(Exists(live), ~Exists(places().filter(student=OuterRef("pk")))),
    }


def _forget_guardians() -> None:
    """A guardian who never answered is not needed once the child has left. Answers are the school's proof."""
    Guardian.objects.filter(
        ~Exists(places().filter(student=OuterRef("child"))),
        ~Exists(GuardianLink.objects.filter(guardian=OuterRef("pk"), agree_until__gt=timezone.now())),
        consents=None,
        objected_at=None,
    ).delete()
