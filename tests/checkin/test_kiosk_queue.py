from datetime import timedelta

import pytest

from faceapp.checkin import access
from faceapp.checkin.consumers.frames import Stop
from faceapp.checkin.consumers.kiosk import KioskConsumer
from faceapp.checkin.services import kiosks
from tests.support.faces import turn_faces_on


def test_a_lesson_that_opened_after_the_tap_does_not_get_the_mark(lesson, teacher):
    turn_faces_on()
    visit = KioskConsumer()
    visit.kiosk = kiosks.known_by(kiosks.pair(kiosks.add(teacher, "Door", ""), "browser"))

    visit.tapped_at = lesson.opened_at - timedelta(seconds=1)
    with pytest.raises(Stop):
        visit.admit()

    visit.tapped_at = lesson.opened_at + timedelta(seconds=1)
    visit.admit()
    assert visit.lesson == lesson


def test_a_kiosk_looks_at_no_face_while_face_features_are_off(lesson, kiosk_secret):
    visit = KioskConsumer()
    visit.scope = {"cookies": {access.KIOSK_COOKIE: kiosk_secret}}
    visit.kiosk, visit.tapped_at = kiosks.known_by(kiosk_secret), lesson.opened_at

    for check in visit.admit, visit.recheck:
        with pytest.raises(Stop):
            check()
