from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from faceapp.audit import services as audit
from faceapp.audit.models import Event
from tests.support.cast import client_of


def search(administrator, **terms):
    return client_of(administrator).get(reverse("dashboard:audit"), terms).context


@pytest.mark.parametrize(
    ("terms", "found"),
    [
        ({"person": "iqbal"}, ["mark.set", "consent.given"]),
        ({"person": "tomas"}, ["mark.set"]),
        ({"action": "Consent"}, ["consent.given"]),
        ({"action": "Consent given"}, ["consent.given"]),
        ({"until": "2020-01-01"}, ["export.made"]),
        ({"since": "2020-01-01", "until": "9999-12-31"}, ["mark.set", "consent.given"]),
        ({"since": "soon"}, []),
        ({"person": "%"}, []),
    ],
)
def test_the_log_is_searched_by_person_event_and_date(administrator, teacher, student, terms, found):
    Event.objects.create(action="export.made", at=timezone.now() - timedelta(days=9000))
    audit.record("consent.given", actor=student)
    audit.record("mark.set", actor=teacher, subject=student)
    assert [event.action for event, *_ in search(administrator, **terms)["rows"]] == found


def test_older_events_follow_without_a_gap(administrator):
    events = Event.objects.bulk_create(Event(action="mark.set") for _ in range(60))
    first = search(administrator)
    second = search(administrator, older_than=first["older_than"])
    assert [event for event, *_ in first["rows"] + second["rows"]] == events[::-1]
    assert second["older_than"] is None


def test_details_are_told_in_words(administrator):
    audit.record("consent.given", uses=["own_device", "identify"], again=False, course=None, students=[8])
    page = client_of(administrator).get(reverse("dashboard:audit")).text
    assert "uses: own device, identify; again: no; students: #8<" in page
    assert ">Consent given<" in page
