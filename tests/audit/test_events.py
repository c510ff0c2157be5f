from datetime import timedelta

import pytest
from django.db import DatabaseError, transaction
from django.utils import timezone

from faceapp.audit import services as audit
from faceapp.audit.models import Event


@pytest.mark.parametrize(
    "change", [lambda events: events.update(action="other"), lambda events: events.delete()]
)
def test_nobody_can_change_or_delete_an_event(db, change):
    audit.record("consent.given")
    audit.expire(timezone.now() - timedelta(days=1))
    with pytest.raises(DatabaseError, match="cannot be changed"), transaction.atomic():
        change(Event.objects.all())


def test_only_events_past_their_period_expire(db):
    Event.objects.create(action="old", at=timezone.now() - timedelta(days=2))
    audit.record("new")
    assert audit.expire(timezone.now() - timedelta(days=1)) == 1
    assert Event.objects.get().action == "new"
